"""Every program of tests/apps gives one report that names its kind of fault, kernel and call."""
import re

import pytest

from support.crashes import RACES
from support.faults import ABRT, SEGV, arguments, functions, only_report, recorded
from support.paths import APPS

LAUNCH = "clEnqueueNDRangeKernel"
ANY = ...  # a race decides

# The program, the driver (None for the system's PoCL), and the report's kind, kernel and call.
MAIN_PROGRAMS = [
    ("index-from-earlier-kernel", None, "signal", "deposit", LAUNCH),
    ("escaped-particle", None, "signal", "density", LAUNCH),
    ("goto-into-barrier-loop", None, "signal", "smooth", LAUNCH),
    ("printf-wide-vector", None, "signal", "digest", LAUNCH),
    ("image-write-rejected", None, "signal", None, "clEnqueueWriteImage"),
    ("sampler-bad-handle", None, "signal", None, "clGetSamplerInfo"),
    ("double-only-misaligned", None, "signal", "evaluate_regular", LAUNCH),
    ("null-build-options", None, "signal", None, None),
]
OTHER_PROGRAMS = [
    ("array-take-wild-index", None, "signal", "take", LAUNCH),
    ("buffers-created-from-many-threads", "oclgrind", "signal", ANY, ANY),
    ("event-released-in-own-callback", None, "signal", None, "clSetUserEventStatus"),
    ("exit-while-kernel-compiles", None, "signal", ANY, ANY),
    ("guarded-barrier-in-uneven-loop", None, "hang", "ragged", LAUNCH),
    ("host-array-as-kernel-argument", None, "signal", "amplify", "clSetKernelArg"),
    ("included-header-struct-mismatch", None, "signal", "spacing", LAUNCH),
    ("kernel-shared-between-threads", "intel", "signal", ANY, ANY),
    ("late-fault-after-long-run", None, "signal", "walk", LAUNCH),
    ("linked-units-disagree-on-signature", None, "signal", "expose", LAUNCH),
    ("local-memory-over-limit", None, "signal", "histogram", LAUNCH),
    ("overrun-aborts-in-free", None, "signal", None, None),
    ("private-array-stack-overflow", None, "signal", "shuffle_table", LAUNCH),
    ("released-buffer-still-bound", None, "signal", "amplify", LAUNCH),
    ("released-event-in-wait-list", None, "signal", "amplify", LAUNCH),
    ("staging-freed-before-write", None, "signal", None, "clEnqueueWriteBuffer"),
    ("truncated-program-binary", "pocl-5.0", "signal", None, "clCreateProgramWithBinary"),
    ("user-event-never-set", None, "hang", None, "clEnqueueReadBuffer"),
]


def cases(programs, *marks):
    return [pytest.param(*row, id=row[0], marks=marks) for row in programs]


def check_names(report, kind, kernel, call):
    expected = {"kind": kind, "kernel": kernel, "call": call}
    expected = {name: value for name, value in expected.items() if value is not ANY}
    assert {name: report[name] for name in expected} == expected


@pytest.mark.parametrize("name, driver, kind, kernel, call",
                         cases(MAIN_PROGRAMS) + cases(OTHER_PROGRAMS, pytest.mark.slow))
def test_run_gives_one_report(tool, crashes, crashed, name, driver, kind, kernel, call):
    if name in RACES:
        crashes.capture_flaky(tool, name, driver)
    else:
        crashed(name, driver=driver)

    check_names(only_report(tool), kind, kernel, call)


@pytest.mark.parametrize("name, driver, kind, kernel, call",
                         cases(MAIN_PROGRAMS[:1]) + cases(MAIN_PROGRAMS[1:], pytest.mark.slow))
def test_the_layer_alone_gives_one_report_and_the_same_end(tool, crashes, name, driver, kind,
                                                           kernel, call):
    plain = tool.execute(*crashes.command(name))
    assert plain.returncode in (SEGV, ABRT)
    done = recorded(tool, "layer", *crashes.command(name), status=plain.returncode,
                    env={"XDG_CACHE_HOME": str(tool.folder / "second-cache")})

    report = only_report(tool)
    check_names(report, kind, kernel, call)
    assert len(re.findall(f"^crashtool: .* show {report['id']}$", done.stderr, re.M)) == 1


@pytest.mark.parametrize("name", [row[0] for row in MAIN_PROGRAMS])
def test_a_report_has_threads_the_device_and_modules(crashed, name):
    report = crashed(name).json("show", "last")

    assert len(report["threads"]) > 1 and all(thread["frames"] for thread in report["threads"])
    assert report["device"]["platform"] == "Portable Computing Language"
    assert report["device"]["name"] and report["device"]["driver_version"]
    driver = next(module for module in report["modules"] if "libpocl.so" in module["path"])
    assert re.fullmatch("[0-9a-f]{16,}", driver["build_id"])

    is_python = (APPS / f"{name}.py").exists()
    files = [frame["file"] for thread in report["threads"]
             for frame in thread["python_frames" if is_python else "frames"]]
    assert str(APPS / f"{name}.{'py' if is_python else 'c'}") in files


def test_a_report_has_the_launch_its_source_and_its_site(crashed):
    shown = crashed("index-from-earlier-kernel").run("show", "last").stdout

    for words in ["cell_of", "global uint *", "kernel void deposit", "global 1024",
                  "index-from-earlier-kernel.c:"]:
        assert words in shown


def test_a_crash_outside_opencl_shows_the_null_argument(crashed):
    report = crashed("null-build-options").json("show", "last")

    frame = report["frames"][functions(report["frames"]).index("load_program")]
    assert arguments(frame)["build_options"] == "0x0"
    assert report["fault"]["place"] == "application"


def test_a_misaligned_access_is_no_null_pointer(crashed):
    fault = crashed("double-only-misaligned").json("show", "last")["fault"]

    assert (fault["access"], fault["has_address"]) == ("protection", False)
