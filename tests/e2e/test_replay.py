"""`crashtool replay` on captured crashes: outcomes, exit statuses, experiments."""
import pytest

from support.drivers import DRIVERS
from support.handmade import IN_KERNEL, TRIPWIRE, Handmade, add_driver, ints, replay
from support.programs import MAIN_PROGRAMS, OTHER_PROGRAMS

# What each program does by itself on pocl-5.0, pocl-7.1, intel, oclgrind and rusticl: it faults
# (F), passes (.), gets an error code (e) or draws the checker's complaint (c). A blank stands
# where it was not tried, or varies, as it does for a released event in a wait list. A fault in a
# call after the trace's last is marked `?`.
OTHER_DRIVERS = DRIVERS[1:]
BY_ITSELF = {
    "double-only-misaligned": " F . ",
    "event-released-in-own-callback": "F..F.",
    "goto-into-barrier-loop": "FF...",
    "guarded-barrier-in-uneven-loop": "FF...",
    "host-array-as-kernel-argument": "F?eFF",
    "image-write-rejected": " FFF ",
    "included-header-struct-mismatch": "FFFcF",
    "index-from-earlier-kernel": "FFFcF",
    "linked-units-disagree-on-signature": "FFeFe",
    "local-memory-over-limit": "FFee.",
    "overrun-aborts-in-free": "FFFcF",
    "printf-wide-vector": "F....",
    "private-array-stack-overflow": "FF...",
    "released-buffer-still-bound": "FFec.",
    "sampler-bad-handle": " F F ",
    "staging-freed-before-write": "FFFFF",
    "user-event-never-set": "FFFFF",
}
RACES = {"staging-freed-before-write"}
OUTCOMES = {
    "F": {"reproduced", "different"},
    ".": {"passed"},
    "?": {"inconclusive"},
    "e": {"rejected", "build-failed"},
    "c": {"flagged"},
}


def stored_replays(tool):
    return tool.json("show", "last")["replays"]


def tripping(source=TRIPWIRE):
    trace = Handmade()
    trace.launch(trace.kernel("tripwire", source), trace.buffer(4, ints(42)), 42)
    return trace


@pytest.mark.parametrize("name", [
    *MAIN_PROGRAMS, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHER_PROGRAMS)])
def test_fault_is_reproduced_without_the_application(crashed, name):
    tool = crashed(name)
    row = replay(tool, status=1)
    assert (row["device"], row["outcome"]) == ("pocl", "reproduced") and row["hits"] > 0
    assert stored_replays(tool) == [row]


@pytest.mark.slow
@pytest.mark.parametrize("name", BY_ITSELF)
def test_device_table_agrees_with_the_program_itself(crashed, name):
    tool = crashed(name)
    for driver, mark in zip(OTHER_DRIVERS, BY_ITSELF[name]):
        if mark != " ":
            add_driver(tool, driver)
            patience = [] if mark == "F" else ["--timeout", 120]
            runs = [] if name in RACES else ["--runs", 1]
            row = replay(tool, "--device", driver, *runs, *patience)
            assert row["outcome"] in OUTCOMES[mark], row


@pytest.mark.slow
def test_versions_of_one_driver_are_compared(crashed):
    tool = crashed("printf-wide-vector")
    for driver in ("pocl-5.0", "pocl-7.1"):
        add_driver(tool, driver)

    summary = "fails on PoCL 3.1 and 5.0, passes on 7.1"
    assert summary in tool.run("replay", "last", "--all-devices", status=1).stdout
    assert summary in tool.run("show", "last").stdout


def test_fix_is_tested_against_the_captured_data_and_not_stored(tool):
    tripping().store(tool)
    (tool.folder / "fixed.cl").write_text(TRIPWIRE.replace("got == wanted", "got != 42"))
    (tool.folder / "broken.cl").write_text("\n\nkernel void tripwire(void) { nonsense; }")

    assert replay(tool, "--source", "fixed.cl", status=0)["outcome"] == "passed"
    row = replay(tool, "--source", "broken.cl", status=125)
    assert row["outcome"] == "build-failed" and "line 3" in row["detail"]
    assert stored_replays(tool) == []


def test_build_options_and_settings_reach_the_driver(tool):
    tripping("#ifdef FIXED\n#define if(x) if (0)\n#endif\n" + TRIPWIRE).store(tool)
    checker = ["--device", "oclgrind"]

    replay(tool, *checker, "--build-options", "-DFIXED", status=0)
    replay(tool, *checker, "--env", "OCLGRIND_BUILD_OPTIONS=-DFIXED", status=0)
    assert stored_replays(tool) == []
    assert replay(tool, *checker, status=125)["outcome"] == "flagged"


def test_another_fault_is_different(tool):
    row = replay(tripping().store(tool, {**IN_KERNEL, "kernel": "another"}), status=125)
    assert (row["outcome"], row["hits"]) == ("different", 0)


def test_call_that_now_fails_is_rejected(tool):
    trace = Handmade()
    trace.buffer(0)
    row = replay(trace.store(tool), "--runs", 2, status=125)
    assert (row["outcome"], row["runs"]) == ("rejected", 2)
    assert row["detail"] == "clCreateBuffer returned CL_INVALID_BUFFER_SIZE (-61)"


@pytest.mark.oclgrind
def test_missing_feature_is_unsupported(tool):
    trace = Handmade()
    trace.make("svm", "clSVMAlloc", {"size": 64}, context=trace.context, flags=1, size=64)
    rows = trace.store(tool).json("replay", "last", "--all-devices", status=125)
    assert [row["outcome"] for row in rows] == ["passed", "unsupported"]
    assert "no svm" in rows[1]["detail"]


def test_missing_extension_is_unsupported(tool):
    trace = Handmade()
    trace.kernel("k", "#pragma OPENCL EXTENSION cl_intel_subgroups_nonesuch : enable\n"
                 "kernel void k(global int *a) { *a = nonesuch(); }")
    row = replay(trace.store(tool), "--device", "oclgrind", status=125)
    assert row["outcome"] == "unsupported" and "cl_intel_subgroups_nonesuch" in row["detail"]


def test_flaky_fault_is_retried_and_shown_as_flaky(tool):
    """A library beside the driver makes every second play fail in clFlush."""
    source = """
        #include <fcntl.h>
        #include <unistd.h>
        int clFlush(void *queue) {
            int runs = open(COUNT, O_WRONLY | O_CREAT | O_APPEND, 0600);
            return write(runs, "", 1) && lseek(runs, 0, SEEK_CUR) % 2 ? 0 : *(volatile int *)8;
        }"""
    library = tool.folder / "libflaky.so"
    tool.execute("cc", "-shared", "-fPIC", f'-DCOUNT="{tool.folder}/runs"', "-xc", "-",
                 "-o", library, input=source, status=0)
    tool.run("devices", "add", "flaky", "--icd", tool.folder / "vendors" / "pocl.icd",
             "--env", f"LD_PRELOAD={library}")

    trace = Handmade()
    trace.clFlush(queue=trace.queue, entry={"thread": 1})
    trace.store(tool, {"signal": 11, "place": "call", "call": "clFlush"})
    done = tool.run("replay", "last", "--device", "flaky", "--no-sandbox", status=1)
    assert done.stdout.splitlines()[1].split()[3:5] == ["flaky", "1/3"]


@pytest.mark.parametrize("arguments, message", [
    (["ffff"], "ffff"),
    (["last", "--device", "absent"], "no device is called absent"),
    (["last", "--device", "pocl", "--all-devices"], "not both"),
    (["last", "--source", "absent.cl"], "absent.cl"),
    (["last", "--env", "BARE"], "NAME=VALUE"),
    (["last", "--runs", "-1"], "positive"),
    (["last", "--reproducer"], "crashtool minimize"),
    (["last", "--frobnicate"], "frobnicate"),
])
def test_error_gets_one_line_and_is_skipped_by_bisect(tool, arguments, message):
    done = Handmade().store(tool).run("replay", *arguments, status=125)
    assert message in done.stderr and done.stderr.count("\n") == 1


def test_report_without_calls_says_so(tool):
    Handmade().store(tool, content="stack")
    assert "cannot be replayed" in tool.run("replay", "last", status=125).stderr
