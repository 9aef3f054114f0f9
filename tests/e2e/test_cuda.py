"""CUDA with no GPU: programs that run on the device `ptx`, and reports recorded on an H100."""
import sys

import numpy as np
import pytest

from support.cuda import ON_PTX, PROGRAMS, RECORDED
from support.faults import line_of, only_report


def gather(tool, way, status, flags=()):
    return tool.record(sys.executable, PROGRAMS / "gather_ptx.py", way, flags=[*ON_PTX, *flags],
                       status=status)


def replayed(tool):
    row, = tool.json("replay", "last", "--device", "ptx", status=None)
    return row


def test_a_sound_program_gives_its_results_and_no_report(tool):
    done = gather(tool, "sound", 0)

    assert (done.stdout, done.stderr) == ("2540 2550 2520 2530\n", "")
    assert tool.json("list") == []


def test_a_bad_index_is_reported_at_its_launch_and_explained(tool):
    assert "cuMemcpyDtoH_v2 gave 700" in gather(tool, "bad", 1).stderr

    report = only_report(tool)
    assert report["title"] == "device fault in kernel gather"
    assert f"gather_ptx.py:{line_of(PROGRAMS / 'gather_ptx.py', 'cuLaunchKernel')}" in tool.run(
        "show", "last").stdout
    assert replayed(tool)["outcome"] == "reproduced"

    found = tool.json("triage", "last")
    assert found["blame"] == "application"
    assert "thread 2 of block 2" in found["cause"] and "offset 8000000000" in found["cause"]
    assert "thread 2 of block 2" in tool.run("export", "last", "--format", "mail").stdout


def test_an_instruction_that_ptx_lacks_is_named(tool):
    assert "lacks the instruction tex" in gather(tool, "lacking", 1).stderr


def test_a_run_with_focus_replays(tool):
    gather(tool, "bad", 1)
    gather(tool, "bad", 1, ["--focus", "last"])

    assert len(tool.json("list")) == 2 and replayed(tool)["outcome"] == "reproduced"


def test_only_a_cuda_device_can_be_chosen_for_a_run(tool):
    assert "takes a CUDA device" in tool.run("run", "-d", "pocl", "true", status=125).stderr


@pytest.mark.parametrize("client, caller, place", [
    ("numba", "gather_numba.py:31", "of gather_numba.py"),
    ("runtime", "gather_runtime.cu:88", "of gather_runtime.cu")])
def test_a_report_from_a_gpu_replays_with_none(tool, client, caller, place):
    tool.run("import", RECORDED / f"{client}.crash")
    assert caller in tool.run("show", "last").stdout
    assert replayed(tool)["outcome"] == "reproduced"

    found = tool.json("triage", "last")
    assert found["blame"] == "application"
    assert place in found["cause"] and "thread 101 of block 2" in found["cause"]


@pytest.mark.slow
def test_pycuda_from_the_run_to_the_cause(tool, pycuda):
    program = PROGRAMS / "gather_pycuda.py"
    assert tool.record(pycuda, program, "sound", flags=ON_PTX, status=0).stdout == "1.998e+06\n"
    tool.record(pycuda, program, "bad", flags=ON_PTX, status=1)

    assert only_report(tool)["caller"]["line"] == line_of(program, "# at fault")
    assert tool.json("triage", "last")["cause"].startswith(
        "In kernel gather at line 10, thread 101 of block 2 reads `values` out of bounds")


@pytest.mark.parametrize("part", [pytest.param(0, marks=pytest.mark.slow), *(
    pytest.param(part, marks=pytest.mark.exhaustive) for part in range(1, 16))])
def test_ptx_computes_what_a_gpu_did(tool, pycuda, part):
    tool.record(pycuda, PROGRAMS / "library_kernels.py", "got.npz", str(part), "16", flags=ON_PTX,
                status=0)

    expected, got = np.load(RECORDED / "library_kernels.npz"), np.load(tool.folder / "got.npz")
    assert len(got) >= len(expected) // 16
    for name, values in got.items():
        is_exact = np.issubdtype(values.dtype, np.integer)
        tolerance = 0 if is_exact else 4 * np.finfo(values.dtype).eps
        assert np.all(abs(values - expected[name]) <= tolerance * abs(expected[name] * 1.0)), name
