"""State of the host process that decides a fault reaches the replay, the cause and the export."""
import re
import signal

import pytest

from support.drivers import driver_settings
from support.exports import export, in_one_line, prepare, run_export

HANG = ["--hang-timeout", "2"]


@pytest.fixture
def record(tool, crashes):
    def run(way, name="host-state", **how):
        done = tool.record(*crashes.command(name), way, **how)
        assert len(tool.json("list")) == 1, done.stderr
        return tool.json("show", "last")
    return run


def diagnose(tool, **how):
    return tool.json("triage", "last", "--no-minimize", "--no-experiments", **how)


def outcome(tool, **how):
    return tool.json("replay", "last", "--runs", "1", status=None, **how)[0]["outcome"]


# ---- Forks

@pytest.mark.parametrize("way, used", [
    ("fork-queue", "its parent's queue"),
    pytest.param("fork-driver", "the driver that its parent started", marks=pytest.mark.slow),
    ("fork-event", "the driver that its parent started"),
])
def test_the_fork_is_named_whichever_objects_the_child_uses(tool, record, way, used):
    record(way, flags=HANG)
    report = diagnose(tool)
    assert (report["rule"], report["blame"]) == ("forked-child", "application")
    assert re.match(r"A child made by fork \(\w+ at host-state.c:\d+", report["cause"])
    assert used in report["cause"]
    assert "PoCL" in tool.run("show", "last").stdout.split("\nDevice ")[1].splitlines()[0]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["c", pytest.param("python", marks=pytest.mark.exhaustive)])
def test_a_childs_hang_is_replayed_and_exported_as_that_hang(tool, record, format):
    record("fork-queue", flags=HANG)
    assert outcome(tool) == "reproduced"

    text = export(tool, format)
    assert "Expect: A hang" in in_one_line(text)
    done = tool.record(*prepare(tool, format, text), flags=HANG)
    assert done.stderr.count("saved as report") == 1, done.stderr
    assert "crashtool: hang in" in done.stderr


def test_a_fork_is_not_blamed_for_a_kernels_own_fault(tool, record):
    assert record("fork-harmless")["kernel"] == "scale"
    assert outcome(tool) == "reproduced"
    assert "go_on_in_child" not in export(tool, "c")


# ---- Settings and the floating-point mode

def build_with_libm(tool, text):
    assert "Build: cc repro.c -o repro -lOpenCL -lm" in in_one_line(text)
    (tool.folder / "repro.c").write_text(text)
    tool.execute(*"cc -Wall -Wextra -Werror repro.c -o repro -lOpenCL -lm".split(), status=0)
    return ["./repro"]


def test_a_floating_point_trap_is_named_replayed_and_exported(tool, record):
    record("trap")
    assert "SIGFPE (floating-point division by zero)" in tool.run("show", "last").stdout
    found = diagnose(tool)
    assert (found["rule"], found["blame"]) == ("float-trap", "unknown")
    assert ("floating-point division by zero in kernel scale at line 4, work-item 11, as the host "
            "unmasked") in found["cause"]

    tool.execute(*build_with_libm(tool, export(tool, "c")), status=-signal.SIGFPE)
    assert run_export(tool, "python").returncode == -signal.SIGFPE


def test_settings_that_the_program_makes_are_made_in_their_place(tool, record):
    record("settings")
    assert outcome(tool) == "reproduced"

    text = export(tool, "c")
    order = ['setenv("POCL_MAX_WORK_GROUP_SIZE", "8"', "clCreateCommandQueue(",
             "fesetround(FE_UPWARD)", 'setenv("POCL_WORK_GROUP_METHOD", "loops"', "clBuildProgram("]
    assert sorted(order, key=text.index) == order
    tool.execute(*build_with_libm(tool, text), status=-signal.SIGABRT)

    assert 'os.environ["POCL_WORK_GROUP_METHOD"] = "loops"' in export(tool, "python")
    assert "clEnqueueNDRangeKernel returned -5" in run_export(tool, "python").stderr


def test_options_from_the_environment_join_those_of_the_build(tool, record):
    record("build-flags")
    assert outcome(tool) == "reproduced"
    assert '"-DSTRAY=2000000000"' in export(tool, "c")


# ---- A query's buffer

@pytest.mark.parametrize("driver", [None, pytest.param("intel", marks=pytest.mark.slow)])
def test_a_flat_buffer_given_for_binaries_keeps_its_bytes(tool, record, driver):
    settings = driver_settings(driver) if driver else None
    record("binaries", env=settings)
    report = diagnose(tool, env=settings)
    assert report["blame"] == "application"
    assert "array of pointers, and its first entry is 0x4141414141414141" in report["cause"]
    assert outcome(tool, env=settings) == "reproduced"

    assert "0x4141414141414141" in export(tool, "c")
    assert run_export(tool, "c", env=settings).returncode == -signal.SIGSEGV
    refusal = tool.run("export", "last", "--format", "python", status=None)
    assert refusal.returncode != 0 and "use --format c" in refusal.stderr


# ---- Extensions

@pytest.mark.slow
@pytest.mark.parametrize("way", ["null-first", "long-run"])
def test_an_argument_in_intels_usm_is_followed(tool, record, way):
    settings = {**driver_settings("intel"), "CRASHTOOL_BUDGET": "8M"}
    notes = " ".join(record(way, "argument-set-by-extension", env=settings)["notes"])
    assert ("starts at a checkpoint" in notes) == (way == "long-run")

    assert diagnose(tool, env=settings)["blame"] == "application"
    assert outcome(tool, env=settings) == "reproduced"


@pytest.mark.slow
def test_an_argument_set_past_the_loader_leaves_the_blame_unknown(tool, record):
    settings = driver_settings("intel")
    record("past-loader", "argument-set-by-extension", env=settings)

    report = diagnose(tool, env=settings)
    assert report["blame"] == "unknown"
    assert "an unknown function that sets a kernel's argument" in report["cause"]
    assert outcome(tool, env=settings) == "unsupported"
