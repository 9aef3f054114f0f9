"""`crashtool triage` on real crashes and real drivers."""
import csv
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.crashes import RACES
from support.drivers import SYSTEM_POCL
from support.handmade import Handmade, add_driver
from support.paths import CRASHTOOL, FIXTURES, ROOT
from support.traces import TRACES

with open(FIXTURES / "diagnoses.tsv") as table:
    ROWS = csv.DictReader((line for line in table if not line.startswith("#")), delimiter="\t")
    EXPECTED = {row["program"]: row for row in ROWS}

# One program for each way to a cause: the trace, the checker, a trial, and a blame on the driver.
QUICK = ["index-from-earlier-kernel", "released-buffer-still-bound", "image-write-rejected",
         "null-build-options", "printf-wide-vector", "share-of-nothing"]
ENDLESS = ["endless-search"]  # each of its runs lasts until it counts as a hang


def diagnose(tool):
    return tool.json("triage", "last", "--no-minimize", "--no-experiments")


def assert_as_expected(found, program, blame=None):
    expected = EXPECTED[program]
    for pattern in expected["cause"].split("; "):
        assert re.search(pattern, found["cause"]), found
    assert (found["rule"], found["blame"]) == (expected["rule"], blame or expected["blame"]), found


def hide_checker(tool):
    """Leaves PoCL as the only driver, by registering it under the checker's name."""
    tool.run("devices", "add", "oclgrind", "--icd", SYSTEM_POCL)
    return tool


def test_every_rule_is_tested_and_documented():
    tables = ["diagnosis/rules/rules.def", "diagnosis/experiments/legal_uses.c",
              "api/opencl/rules/operations.c"]
    rules = {name for table in tables for name in re.findall(
        r'^(?:RULE\(\w+, | +\{)"([a-z-]+)"', (ROOT / table).read_text(), re.MULTILINE)}
    assert {"bad-access", "printf-call", "recursion"} <= rules

    tests = "".join(file.read_text() for file in [*(ROOT / "tests/unit").glob("*.[ch]"),
                                                  *(ROOT / "tests/e2e").glob("*.py")])
    in_table = {row["rule"] for row in EXPECTED.values()}
    assert {rule for rule in rules - in_table if f'"{rule}"' not in tests} == set()
    manual = (ROOT / "docs/reference/triage.md").read_text()
    assert {rule for rule in rules if f"`{rule}`" not in manual} == set()


@pytest.mark.parametrize("program", QUICK)
def test_cause_and_blame_with_the_systems_drivers(crashed, program):
    assert_as_expected(diagnose(crashed(program)), program)


@pytest.mark.parametrize("program", [
    pytest.param(name, marks=pytest.mark.exhaustive if name in ENDLESS else pytest.mark.slow)
    for name in EXPECTED if name not in QUICK + ["constant-table-after-line"]])
def test_cause_and_blame_of_every_program(tool, crashed, crashes, program):
    if program in RACES:
        crashes.capture_flaky(tool, program, EXPECTED[program]["driver"])
    else:
        crashed(program)
    if EXPECTED[program]["blame"] == "driver":
        add_driver(tool, "intel")

    found = diagnose(tool)
    blame = EXPECTED[program]["blame"]
    if program in RACES and not any(row["hits"] for row in found["replays"]):
        # The race did not come back, and then no driver may be blamed.
        blame = blame.replace("driver", "unknown")
        if found["rule"] == "unexplained":  # nor did it lie among the last calls
            assert found["blame"] == "unknown"
            return
    assert_as_expected(found, program, blame)


@pytest.mark.slow
def test_versions_of_a_driver_are_told_apart(crashed):
    tool = crashed("printf-wide-vector")
    for driver in ["pocl-5.0", "pocl-7.1"]:
        add_driver(tool, driver)
    assert diagnose(tool)["versions"] == "fails on PoCL 3.1 and 5.0, passes on 7.1"


def test_experiments_say_what_makes_the_fault_go_away(crashed):
    found = crashed("private-array-stack-overflow").json("triage", "last", "--no-minimize")
    assert {row["change"]: row["outcome"] for row in found["experiments"]} == {
        "-cl-opt-disable": "reproduced", "local size 1": "passed",
        "one driver thread": "reproduced"}
    assert found["blame"] == "unknown"
    assert_as_expected(found, "private-array-stack-overflow")


@pytest.mark.slow
@pytest.mark.parametrize("program", ["index-from-earlier-kernel", "overrun-aborts-in-free"])
def test_guard_pages_stand_in_for_the_checker(crashed, program):
    found = diagnose(hide_checker(crashed(program)))
    assert_as_expected(found, program)
    assert not any("Oclgrind" in line for line in found["evidence"])


KERNEL_MISTAKES = ("bad-access", "bad-conversion", "divergence", "unaligned-access")
QUICK_WITHOUT_CHECKER = ["barrier-for-some"]


@pytest.mark.parametrize("program", [
    pytest.param(name, marks=[] if name in QUICK_WITHOUT_CHECKER else pytest.mark.exhaustive)
    for name, row in EXPECTED.items()
    if row["rule"] in KERNEL_MISTAKES and name != "sub-buffer-of-a-released-buffer"])
def test_a_kernel_s_mistake_is_found_without_the_checker(crashed, program):
    # That store is the program's own. Only a checker that passes makes it look like a driver's.
    blame = "application" if program == "wild-on-one-driver" else None
    assert_as_expected(diagnose(hide_checker(crashed(program))), program, blame)


@pytest.mark.exhaustive
@pytest.mark.parametrize("program", ["sub-buffer-of-a-released-buffer"])
def test_a_surplus_release_is_found_without_the_checker(crashed, program):
    found = diagnose(hide_checker(crashed(program)))
    assert (found["rule"], found["blame"]) == ("released-object", "application")
    assert re.search(r"released by .*\.c:13\), but .*\.c:14\) releases it again", found["cause"])


@pytest.mark.exhaustive
@pytest.mark.parametrize("program", ["guarded-barrier-in-uneven-loop", "printf-wide-vector"])
def test_a_drivers_bug_is_not_taken_for_the_kernel_s_without_the_checker(crashed, program):
    assert diagnose(hide_checker(crashed(program)))["blame"] == "unknown"


@pytest.mark.slow
def test_one_implementation_is_not_enough_to_blame_it(crashed):
    found = diagnose(hide_checker(crashed("goto-into-barrier-loop")))
    assert found["blame"] == "unknown"
    assert "no other implementation here passes" in found["evidence"][-1]


def test_a_fault_that_does_not_replay_blames_nobody(tool):
    handmade = Handmade()
    launch = handmade.trip_on(handmade.buffer(4), 1)
    fault = {"kind": "signal", "signal": signal.SIGSEGV, "place": "kernel", "kernel": "tripwire",
             "call_number": launch["began"]}
    done = handmade.store(tool, fault).run("triage", "last")
    assert "Blame  unknown" in done.stdout
    assert "not minimized: no device reproduces the fault" in done.stderr


def test_a_pasted_backtrace_is_diagnosed_from_its_frames(tool):
    tool.run("import", "-", input=TRACES["gdb-bt.goto-into-barrier-loop"].text.decode())
    found = tool.json("triage", "last")
    assert "work-group generation" in found["cause"] and "Incoming edges" in found["cause"]
    assert (found["blame"], found["replays"]) == ("unknown", [])


def test_a_triage_that_is_cut_off_goes_on(crashed):
    tool = crashed("image-write-rejected")
    command = [CRASHTOOL, "triage", "last", "--no-minimize"]
    with subprocess.Popen(command, env=tool.env, text=True, stderr=subprocess.PIPE) as first:
        for line in first.stderr:
            if "replaying on oclgrind" in line:
                first.kill()
                break

    assert "replaying on pocl" not in tool.run(*command[1:]).stderr
    assert tool.run(*command[1:]).stderr == ""
    assert "replaying on pocl" in tool.run(*command[1:], "--again").stderr
    assert tool.json("show", "last")["blame"] == "application"


def test_a_diagnosis_is_stored_before_its_experiments(crashed):
    tool = crashed("null-buffer-argument")
    with subprocess.Popen([CRASHTOOL, "triage", "last", "--no-minimize"], env=tool.env, text=True,
                          stderr=subprocess.PIPE) as first:
        for line in first.stderr:
            if "trying local size 1" in line:
                first.kill()
                break
    assert tool.json("show", "last")["blame"] == "application"

    second = tool.run("triage", "last", "--no-minimize")
    assert "diagnosing" not in second.stderr and "trying -cl-opt-disable" not in second.stderr
    assert len(tool.json("triage", "last", "--no-minimize")["experiments"]) == 3


@pytest.mark.oclgrind
def test_every_output_has_the_line_that_a_line_directive_gives(crashed):
    tool = crashed("constant-table-after-line")
    found = diagnose(tool)
    assert_as_expected(found, "constant-table-after-line")
    statement = "out[i] = gains[i] * PICK(levels, bank + i % 4);"
    assert f"Line 6 of levels.cl: {statement}" in found["evidence"]
    assert any("line 6 of levels.cl" in (row["detail"] or "") for row in found["replays"])
    macro = "The macro PICK is defined at line 1 of levels.cl: #define PICK(table, at) table[at]"
    assert macro in found["evidence"]

    shown = tool.json("show", "last")
    assert (shown["api"], shown["work_item"]) == ("opencl", [0])
    assert shown["location"] == {"file": "levels.cl", "line": 6, "statement": statement}
    assert shown["caller"]["function"] == "launch" and shown["caller"]["file"].endswith("host.h")
    for text in [tool.run("show", "last"), tool.run("export", "last", "--format", "markdown")]:
        assert re.search(r"> +6 +out\[i\] = gains", text.stdout)


def test_the_caller_is_the_users_own_line_behind_a_library(crashed):
    shown = crashed("array-take-wild-index").json("show", "last")
    caller = shown["caller"]
    assert caller["file"].endswith("array-take-wild-index.py")
    assert "take(" in Path(caller["file"]).read_text().splitlines()[caller["line"] - 1]
    assert (shown["location"], shown["work_item"]) == (None, None)


def test_the_whole_pipeline_keeps_the_cause(crashed):
    tool = crashed("image-write-rejected")
    found = tool.json("triage", "last")
    assert found["reproducer"]["calls_after"] < found["reproducer"]["calls_before"]
    assert [check["result"]["outcome"] for check in found["export_checks"]] == ["reproduced"]

    small = tool.json("triage", "last", "--reproducer")
    assert (small["rule"], small["blame"]) == (found["rule"], found["blame"])
