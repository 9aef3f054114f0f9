"""The recorder gets into a program however that finds OpenCL, and records each call once."""
import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.drivers import EXTRA_DRIVERS
from support.faults import SEGV, built, endings, only_report, recorded, trace_text
from support.paths import BUILD, RECORDER, ROOT

CUDA_LOADER = EXTRA_DRIVERS / "cuda-loader" / "libOpenCL.so.1"


def system_loader():
    ctypes.CDLL("libOpenCL.so.1")
    maps = Path("/proc/self/maps").read_text().split()
    return Path(next(word for word in maps if "/libOpenCL.so" in word))


@pytest.fixture(params=["system", "no-layers", pytest.param("cuda", marks=pytest.mark.slow)])
def loader(request, tool):
    """The path of a loader that the tool's programs find first."""
    if request.param == "system":
        return system_loader()

    path = tool.folder / "loader" / "libOpenCL.so.1"
    path.parent.mkdir()
    if request.param == "no-layers":
        path.write_bytes(system_loader().read_bytes().replace(b"OPENCL_LAYERS", b"NO_SUCH_THING"))
    elif CUDA_LOADER.exists():
        shutil.copy(CUDA_LOADER, path)
    else:
        pytest.skip("the CUDA toolkit's loader is not set up: run scripts/extra-drivers")

    tool.env["LD_LIBRARY_PATH"] = str(path.parent)
    tool.env["OCL_ICD_VENDORS"] += "/"
    return path


def recorded_calls(tool):
    only_report(tool)
    return trace_text(tool)


@pytest.mark.parametrize("way", ["run", "preload"])
def test_a_linked_program_is_recorded_once_under_any_loader(tool, crashes, loader, way):
    done = recorded(tool, way, endings(crashes), "write_badly", status=SEGV,
                    env={"OPENCL_LAYERS": str(RECORDER)})

    assert len(done.stderr.splitlines()) == 1
    assert len(only_report(tool)["threads"]) > 1, "the handler ran"
    assert recorded_calls(tool).count('"clCreateContext"') == 1


@pytest.mark.parametrize("by_path", [False, True], ids=["name", "path"])
def test_run_records_a_program_that_opens_the_loader_itself(tool, crashes, loader, by_path):
    program = built(crashes, "finds-opencl-itself.c")
    tool.record(program, loader if by_path else "libOpenCL.so.1", status=SEGV)

    assert only_report(tool)["call"] == "clRetainSampler"
    assert recorded_calls(tool).count('"clCreateContext"') == 1


def test_a_loader_that_is_closed_and_opened_again_is_still_recorded(tool, crashes):
    tool.record(built(crashes, "finds-opencl-itself.c"), "libOpenCL.so.1", "probe", status=SEGV)

    assert only_report(tool)["call"] == "clRetainSampler"
    assert recorded_calls(tool).count('"clCreateContext"') == 1


def test_preloading_records_such_a_program_where_the_loader_has_layers(tool, crashes):
    recorded(tool, "preload", built(crashes, "finds-opencl-itself.c"), "libOpenCL.so.1",
             status=SEGV)

    assert only_report(tool)["call"] == "clRetainSampler"


def test_the_recorder_exports_all_that_the_loader_does_and_needs_libc_alone(tool):
    def functions(library):
        lines = tool.execute("nm", "-D", "--defined-only", library, status=0).stdout.splitlines()
        return {line.split()[2].split("@")[0] for line in lines if line.split()[1] == "T"}

    assert functions(system_loader()) <= functions(RECORDER)
    assert {name for name in functions(RECORDER)
            if not name.startswith(("cl", "cu", "crashtool_"))} == {"dlsym"}

    needed = tool.execute("readelf", "-d", RECORDER, status=0).stdout
    names = {line.split("[")[1].split(".")[0] for line in needed.splitlines() if "NEEDED" in line}
    assert {name for name in names if not name.startswith("ld-linux")} == {"libc"}


@pytest.fixture
def survey(crashes):
    def build(folder):
        settings = {"MAKEFLAGS": "", "PKG_CONFIG_PATH": str(BUILD / "lib" / "pkgconfig")}
        subprocess.run(["make", "-s", "-C", ROOT / "examples" / "runtime-library", f"OUT={folder}"],
                       env={**os.environ, **settings}, check=True)

    return crashes.once("runtime-library", build) / "survey"


def test_a_library_that_embeds_crashtool_reports_for_its_application(tool, survey, loader):
    done = tool.execute(survey, 3, 3, 9, status=0)
    assert (done.stdout, done.stderr) == ("0 0 0 2 0 0 0 0 0 1\n", "")

    tool.execute(survey, 3, 2000000000, status=SEGV)
    report = only_report(tool)
    assert report["kernel"] == "tally"
    assert (report["application"]["name"], report["application"]["version"]) == (
        "libtally", "1.4.2")
    assert report["application"]["annotations"] == [{"name": "bins", "value": "10"}]
    assert recorded_calls(tool).count('"clEnqueueNDRangeKernel"') == 1


def test_run_says_when_it_saw_no_opencl_call(tool):
    done = tool.record("sh", "-c", "cat; exit 3", input="passed through", status=3)

    assert done.stdout == "passed through"
    assert done.stderr == ("crashtool: saw no OpenCL or CUDA call from sh, "
                           "so nothing was recorded\n")


@pytest.mark.parametrize("arguments, status, words", [
    (["--", "./no-such-program"], 127, "cannot run ./no-such-program"),
    (["--", "/"], 126, "cannot run /"),
    (["--hang-timeout", "-1", "true"], 125, "--hang-timeout"),
    (["--exact", "--no-data", "true"], 125, "choose one"),
    ([], 125, "usage"),
])
def test_run_refuses_in_one_line(tool, arguments, status, words):
    done = tool.run("run", *arguments, status=status)

    assert words in done.stderr and len(done.stderr.splitlines()) == 1


def test_run_refuses_a_budget_that_is_no_size(tool):
    done = tool.record("true", env={"CRASHTOOL_BUDGET": "lots"}, status=125)

    assert done.stderr == 'crashtool: CRASHTOOL_BUDGET is "lots"; give a size from 4M to 64G\n'
