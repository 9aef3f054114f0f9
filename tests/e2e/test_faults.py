"""Each kind of fault gives exactly one report, nothing else any, and programs end the same."""
import os
import shutil
import signal
import subprocess
import sys

import pytest

from support.drivers import driver_settings
from support.faults import (ABRT, SEGV, SOURCES, arguments, built, endings, functions, line_of,
                            only_report, recorded, use_fake_gpu)
from support.paths import CRASHTOOL

PYTHON_PROGRAM = SOURCES / "uses_pyopencl.py"

# The ending, its status, a function on the faulting stack, and what the fault must say.
FAULTS = [
    ("write_badly", SEGV, "write_badly", {"access": "write", "address": "0x18"}),
    ("read_badly", SEGV, "read_badly", {"access": "read", "address": "0x18"}),
    ("call_badly", SEGV, "call_badly", {"access": "execute", "address": "0x18"}),
    ("read_past_file", -signal.SIGBUS, "read_past_file", {"access": "read"}),
    ("trap", -signal.SIGILL, "trap", {"has_address": False}),
    ("abort", ABRT, "main", {"message": None}),
    ("corrupt_heap", ABRT, "corrupt_heap", {"place": "heap"}),
    ("overflow_stack", SEGV, "recurse", {"access": "stack-overflow"}),
    ("fault_on_one_thread", SEGV, "fault_with_others", {"access": "write"}),
    ("fault_on_four_threads", SEGV, "fault_with_others", {"access": "write"}),
    ("fault_at_exit", SEGV, "write_badly", {"during_exit": True}),
    ("fault_without_descriptors", SEGV, "write_badly", {"address": "0x18"}),
    ("fault_behind_later_handler", SEGV, "write_badly", {"access": "write", "address": "0x18"}),
    ("fault_behind_earlier_handler", SEGV, "write_badly", {"access": "write", "address": "0x18"}),
    ("fault_behind_one_shot_handler", SEGV, "write_badly", {"address": "0x18"}),
    ("abort_behind_handler", ABRT, "abort_behind_handler", {"signal": signal.SIGABRT}),
    ("fault_into_exit", signal.SIGSEGV, "write_badly", {"during_exit": False}),
    ("fault_in_child", 0, "fault_in_child", {"signal": signal.SIGSEGV}),
]


@pytest.mark.parametrize("way", ["layer", pytest.param("run", marks=pytest.mark.slow)])
@pytest.mark.parametrize("ending, status, function, facts", FAULTS, ids=[f[0] for f in FAULTS])
def test_a_fault_gives_one_report(tool, crashes, way, ending, status, function, facts):
    plain = tool.execute(endings(crashes), ending, status=status)
    done = recorded(tool, way, endings(crashes), ending, status=status)

    report = only_report(tool)
    assert done.stdout == plain.stdout
    assert done.stderr.count("crashtool: ") == 1 and f"show {report['id']}" in done.stderr
    assert report["kind"] == "signal"
    assert function in functions(report["frames"])
    assert {name: report["fault"][name] for name in facts} == facts
    if function == "write_badly":
        assert report["frames"][0]["function"] == function


@pytest.mark.parametrize("way", ["run", pytest.param("layer", marks=pytest.mark.slow)])
@pytest.mark.parametrize("ending, status", [
    ("do_nothing", 0), ("exit_with_error", 7), ("recover_by_jumping", 3), ("recover_by_mending", 0),
    ("survive_raised_abort", 0), ("divide_by_zero_in_kernel", 0),
])
def test_what_is_no_fault_gives_no_report(tool, crashes, way, ending, status):
    plain = tool.execute(endings(crashes), ending, status=status)
    done = recorded(tool, way, endings(crashes), ending, status=status)

    own, _, notice = done.stderr.partition("crashtool: ")
    assert (done.stdout, own) == (plain.stdout, plain.stderr)
    assert notice.endswith("crashtool check`\n") if way == "run" and status else not notice
    assert tool.json("list") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_run_passes_on_an_interruption_and_reports_nothing(tool, crashes, number):
    with subprocess.Popen([CRASHTOOL, "run", endings(crashes), "wait_for_signal"], env=tool.env,
                          stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait() == -number
    assert tool.json("list") == []


@pytest.mark.slow
def test_a_jvm_keeps_its_signals(tool, crashes):
    if not shutil.which("java"):
        pytest.skip("java is not installed")
    binding = built(crashes, "java-binding.c", "-shared", "-fPIC", "-lOpenCL")

    # LLVM inside PoCL would take the JVM's handler away for good.
    done = tool.record("java", SOURCES / "NullChecks.java", binding, status=0,
                       env=driver_settings("oclgrind"))
    assert (done.stdout, done.stderr) == ("caught 11\n", "")
    assert tool.json("list") == []


def test_an_assertion_keeps_its_message_and_every_thread_has_a_backtrace(tool, crashes):
    tool.record(endings(crashes), "fail_assertion", status=ABRT,
                env={"POCL_MAX_PTHREAD_COUNT": "3", "POCL_CACHE_DIR": str(tool.folder / "secret")})

    report = only_report(tool)
    assert "the mesh is closed" in report["fault"]["message"]
    assert len(report["threads"]) == 4
    assert all(len(thread["frames"]) > 2 for thread in report["threads"])
    assert report["environment"] == [{"name": "POCL_MAX_PTHREAD_COUNT", "value": "3"}]
    assert report["application"]["name"] == "endings"
    assert report["host"]["processor"] == os.uname().machine


@pytest.mark.parametrize("ending", ["fault_where_ptrace_fails", "fault_where_ptrace_kills"])
def test_without_ptrace_the_faulting_thread_has_its_backtrace(tool, crashes, ending):
    recorded(tool, "layer", endings(crashes), ending, status=ABRT)

    report = only_report(tool)
    assert functions(report["frames"]).index(ending) < functions(report["frames"]).index("main")
    assert "the mesh is closed" in report["fault"]["message"]
    assert len(report["threads"]) == 1
    assert any("thread" in note for note in report["notes"])


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_frames_have_lines_inlining_demangled_names_and_arguments(tool, crashes, level):
    tool.record(built(crashes, "inlined.cpp", level, "-lOpenCL"), status=SEGV)

    inner, outer, main = only_report(tool)["frames"][:3]
    source = SOURCES / "inlined.cpp"
    assert (inner["function"], inner["inlined"]) == ("mesh::Grid<float>::set", True)
    assert (inner["file"], inner["line"]) == (str(source), line_of(source, "// the fault"))
    assert (outer["function"], outer["line"]) == ("mesh::refine", line_of(source, "// the call"))
    assert main["function"] == "main"

    expected = {"level": "-3", "side": "right", "fast": "true"}
    if level == "-O0":
        expected["scale"] = "0.5"
    assert expected.items() <= arguments(outer).items()


def test_no_data_keeps_no_argument_values(tool, crashes):
    tool.record(built(crashes, "inlined.cpp", "-O0", "-lOpenCL"), flags=["--no-data"], status=SEGV)

    report = only_report(tool)
    assert report["content"] == "source"
    assert set(arguments(report["frames"][1]).values()) == {"..."}


@pytest.mark.parametrize("driver", [None, pytest.param("pocl-7.1", marks=pytest.mark.slow)])
def test_a_stack_overflow_on_a_drivers_thread(tool, crashes, driver):
    recorded(tool, "layer", *crashes.command("private-array-stack-overflow"), status=SEGV,
             env=driver and driver_settings(driver))

    report = only_report(tool)
    assert (report["kernel"], report["fault"]["access"]) == ("shuffle_table", "stack-overflow")
    assert report["threads"][0]["thread_id"] != report["application"]["process_id"]


@pytest.mark.parametrize("command", [
    [PYTHON_PROGRAM],
    ["-X", "faulthandler", PYTHON_PROGRAM],
    [PYTHON_PROGRAM, "late-faulthandler"],
    [PYTHON_PROGRAM, "thread"],
    ["-m", "pytest", "-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", PYTHON_PROGRAM],
], ids=["plain", "faulthandler", "late-faulthandler", "thread", "pytest"])
def test_a_python_process_has_its_own_stack(tool, command):
    recorded(tool, "layer", sys.executable, "-B", *command, status=SEGV)

    report = only_report(tool)
    assert (report["call"], report["fault"]["address"]) == ("clRetainSampler", "0x40")
    innermost = report["python_frames"][0]
    assert (innermost["function"], innermost["file"]) == ("pass_bad_handle", str(PYTHON_PROGRAM))
    assert innermost["line"] == line_of(PYTHON_PROGRAM, "clRetainSampler")


@pytest.mark.parametrize("ending, status, number", [
    ("fault_without_handler", SEGV, signal.SIGSEGV),
    ("be_killed", -signal.SIGKILL, signal.SIGKILL),
])
def test_run_reports_a_death_in_which_no_handler_ran(tool, crashes, ending, status, number):
    tool.record(endings(crashes), ending, status=status)

    report = only_report(tool)
    assert (report["fault"]["signal"], report["frames"]) == (number, [])
    assert any("without any handler" in note for note in report["notes"])
    assert report["device"]["platform"] == "Portable Computing Language"


def test_run_reports_a_fault_that_the_programs_handler_turned_into_an_exit(tool, crashes):
    tool.record(endings(crashes), "fault_into_quick_exit", status=signal.SIGSEGV)

    assert functions(only_report(tool)["frames"])[:2] == ["write_badly", "fault_into_quick_exit"]


def test_run_reports_each_child_once_and_ends_as_the_parent(tool, crashes):
    program = endings(crashes)
    done = tool.record("sh", "-c", f"{program} abort 2>/dev/null; {program} read_badly; exit 5",
                       status=5)

    reports = tool.json("list")
    assert len(reports) == 2
    assert all(done.stderr.count(f"show {report['id']}") == 1 for report in reports)


def test_run_reports_a_child_that_died_without_a_handler(tool, crashes):
    # The parent never collects it, so any kernel can still tell how it ended.
    parent = ("import glob, os, subprocess, sys, time\n"
              "child = subprocess.Popen(sys.argv[1:])\n"
              "while not glob.glob(os.environ['CRASHTOOL_HOME'] + '/*.db'): time.sleep(0.05)\n")
    tool.record(sys.executable, "-c", parent, endings(crashes), "fault_without_handler", status=0,
                timeout=120)

    assert only_report(tool)["fault"]["signal"] == signal.SIGSEGV


def test_polling_is_no_progress(tool, crashes):
    tool.record(endings(crashes), "poll_for_ever", flags=["--hang-timeout", "2"], status=124)

    report = only_report(tool)
    assert report["kind"] == "hang"
    assert "poll_for_ever" in functions(report["frames"])


def test_a_hang_in_python_has_the_python_stack(tool):
    tool.record(sys.executable, PYTHON_PROGRAM, "hang", flags=["--hang-timeout", "2"], status=124)

    report = only_report(tool)
    assert (report["kind"], report["call"]) == ("hang", "clWaitForEvents")
    assert "test_sampler" in functions(report["python_frames"])


def test_idling_with_nothing_outstanding_is_no_hang(tool, crashes):
    tool.record(endings(crashes), "idle_between_commands", flags=["--hang-timeout", "2"], status=0)

    assert tool.json("list") == []


@pytest.fixture
def fake_gpu(tool, crashes):
    use_fake_gpu(tool, crashes)
    return built(crashes, "scatter.c", "-lOpenCL")


@pytest.mark.parametrize("way", ["run", "layer"])
def test_a_device_fault_is_reported_once_and_the_program_goes_on(tool, fake_gpu, way):
    done = recorded(tool, way, fake_gpu, 1 << 28, status=1)

    report = only_report(tool)
    assert done.stdout == "launch: 0\nfinish: -36\nread: -5\n"
    assert (report["kind"], report["fault"]["status"]) == ("device", -36)
    assert (report["kernel"], report["call"]) == ("scatter", "clEnqueueNDRangeKernel")
    assert (report["device"]["name"], report["device"]["type"]) == ("Fake GPU", "gpu")
    assert report["frames"][0]["function"] == "main"


def test_a_device_fault_replays(tool, fake_gpu):
    tool.record(fake_gpu, 1 << 28, status=1)

    rows = tool.json("replay", "last", "--runs", "1", status=1)
    assert [row["outcome"] for row in rows] == ["reproduced"]


def test_a_refused_launch_is_no_device_fault(tool, fake_gpu):
    done = tool.record(fake_gpu, 0, 1 << 30, status=0)

    assert done.stdout == "launch: -5\nfinish: 0\nread: 0\n"
    assert tool.json("list") == []
