"""Python's stacks, with Debian's interpreter and with newer ones from conda-forge."""
import json
import sys
from pathlib import Path

import pytest

from support.drivers import EXTRA_DRIVERS
from support.faults import SEGV, SOURCES, functions, line_of, only_report, trace_text
from support.paths import APPS

THREADS = SOURCES / "python_threads.py"
WITH_PYOPENCL = [pytest.param("python", marks=pytest.mark.slow)]
# Any other that is put beside these, such as one with no global lock, is tried too.
OTHERS = {"python-newest", *(path.name for path in EXTRA_DRIVERS.glob("envs/python-*"))}
NEWER = WITH_PYOPENCL + [pytest.param(name, marks=pytest.mark.slow) for name in sorted(OTHERS)]


@pytest.fixture
def python(request):
    path = EXTRA_DRIVERS / "envs" / request.param / "bin" / "python"
    if request.param == "system":
        return sys.executable
    if not path.exists():
        pytest.skip(f"{request.param} is not set up: run scripts/extra-drivers")
    return path


def places(frames):
    return [(frame["function"], frame["line"]) for frame in frames
            if frame["file"] == str(THREADS) or "/" not in frame["file"]]


@pytest.mark.parametrize("python", ["system", *NEWER], indirect=True)
def test_each_thread_has_its_stack_at_a_fault_and_so_has_the_call(tool, python):
    tool.record(python, THREADS, status=SEGV)

    report = only_report(tool)
    expected = [("__init__", line_of(THREADS, "clRetainSampler")),
                ("prüfe", line_of(THREADS, "Sampler(handle)"))]
    assert places(report["python_frames"]) == expected
    assert report["application"]["name"] == THREADS.name
    assert any("wait_for_worker" in functions(thread["python_frames"])
               for thread in report["threads"][1:])

    lines = [json.loads(line) for line in trace_text(tool).splitlines()]
    sites = [line["site"] for line in lines if "site" in line and "call" not in line]
    call, = [line for line in lines if line.get("call") == "clRetainSampler"]
    assert places(sites[call["site"] - 1]["python_frames"]) == expected


@pytest.mark.parametrize("python", WITH_PYOPENCL, indirect=True)
def test_frames_that_pyopencl_generates_are_not_the_users(tool, python):
    program = APPS / "array-take-wild-index.py"
    tool.record(python, program, status=SEGV)

    caller = only_report(tool)["caller"]
    assert "<generated: " in trace_text(tool)
    assert (Path(caller["file"]), caller["line"]) == (program, line_of(program, "cl_array.take("))


@pytest.mark.parametrize("python", WITH_PYOPENCL, indirect=True)
def test_a_hang_and_a_failed_call_have_the_stack(tool, python):
    tool.record(python, SOURCES / "uses_pyopencl.py", "hang", flags=["--hang-timeout", "1"],
                status=124)
    assert "test_sampler" in functions(tool.json("show", "last")["python_frames"])

    tool.record(python, APPS / "raises.py", "raise", status=1)
    report = tool.json("show", "last")
    assert (report["kind"], Path(report["caller"]["file"]).name) == ("failed-call", "raises.py")


@pytest.mark.parametrize("python", NEWER, indirect=True)
def test_a_cuda_launch_has_its_line(tool, python):
    program = APPS / "cuda" / "gather_ptx.py"
    tool.record(python, program, "bad", flags=["--device", "ptx"], status=1)

    outermost = only_report(tool)["python_frames"][-1]
    assert (outermost["file"], outermost["line"]) == (str(program),
                                                      line_of(program, "cuLaunchKernel"))
