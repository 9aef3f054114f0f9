"""`crashtool check`: what it finds, what it lets pass, and the other verbs on its findings."""
import json
import re
import shutil
import subprocess
import sys

import pytest

from support.paths import APPS
from support.tool import Tool

pytestmark = pytest.mark.oclgrind

SILENT = APPS / "silent"
SOURCE = (SILENT / "mistakes.cl").read_text()
SOUND = [*re.findall(r"kernel void (sound_\w+)", SOURCE), "misuse_none"]
MISUSES = {"misuse_long_read": "invalid-call", "misuse_mapped": "mapped-buffer"}


def marked_mistakes():
    """The rule and the line for each kernel that has a marked line."""
    marks = {}
    for number, line in enumerate(SOURCE.splitlines(), 1):
        if start := re.match(r"kernel void (\w+)", line):
            kernel = start[1]
        if mark := re.search(r"\S.* /\* ([a-z-]+) \*/$", line):
            marks[kernel] = (mark[1], number)
    return marks


MISTAKES = marked_mistakes()


@pytest.fixture(scope="module")
def program(crashes):
    def build(folder):
        subprocess.run(["cc", "-g", "-w", "-DCL_TARGET_OPENCL_VERSION=120", SILENT / "mistakes.c",
                        "-o", folder / "mistakes", "-lOpenCL"], check=True)

    return crashes.once("mistakes.built", build) / "mistakes"


@pytest.fixture(scope="module")
def checked_once(crashes, program):
    def check(folder):
        tool = Tool(folder)
        shutil.copy(SILENT / "mistakes.cl", folder)
        done = tool.run("check", "--json", "--", program, *MISTAKES, *SOUND, *MISUSES, status=1)
        (folder / "findings.json").write_text(done.stdout)
        (folder / "notices.txt").write_text(done.stderr)

    return crashes.once("mistakes.checked", check)


@pytest.fixture
def findings(checked_once, tool):
    """The findings of one run with all mistakes, by kernel or else by rule, in `tool`'s home."""
    shutil.copytree(checked_once / "home", tool.home)
    listed = json.loads((checked_once / "findings.json").read_text())
    by_name = {each["kernel"] if each["location"] else each["rule"]: each for each in listed}
    assert len(by_name) == len(listed), listed
    return by_name


@pytest.fixture
def check(checked_once, program, tool):
    """check(OPTION..., on=[KERNEL...]), with those kernels built already."""
    shutil.copy(SILENT / "mistakes.cl", tool.folder)
    shutil.copytree(checked_once / "cache", tool.folder / "cache")
    return lambda *options, on, **how: tool.run("check", *options, "--", program, *on, **how)


def test_each_mistake_is_listed_once_at_its_line_and_nothing_else(findings):
    for rule in MISUSES.values():
        assert findings.pop(rule)["caller"]["function"] in ("misuse", "launch")

    assert {kernel: (each["rule"], each["location"]["line"])
            for kernel, each in findings.items()} == MISTAKES
    for each in findings.values():
        assert each["location"]["file"].endswith("mistakes.cl")
        assert each["caller"]["line"] and len(each["work_item"]) == 1


@pytest.mark.parametrize("kernel, item, words", [
    ("past_end", 1023, "writes `data` out of bounds, at offset 4096 of its 4096 bytes"),
    ("far_inside", 300007, "element 1048578 of 1048576"),
    ("before_start", 300007, "reads `place` out of bounds, at offset -4"),
    ("past_row", 256, "sub-buffer"),
    ("past_local", 63, "local array `tile`"),
    ("past_local_rarely", 300007, "local array `bins`"),
    ("past_private", 4, "private array `window`"),
    ("wrong_fence", 0, "the barrier between the two does not fence global memory"),
    ("half_set_tile", 32, "uninitialized"),
])
def test_a_finding_names_its_work_item_and_memory(findings, kernel, item, words):
    assert findings[kernel]["work_item"] == [item]
    assert words in findings[kernel]["text"]


def test_what_was_not_covered_is_said(checked_once):
    notices = (checked_once / "notices.txt").read_text()
    ran, items = re.search(r"and (\d+) of their (\d+) work-items", notices).groups()
    assert int(ran) < int(items) / 10
    assert "Not covered in the other work-items" in notices


def test_each_finding_is_a_report_in_a_bucket_of_its_own(findings, tool):
    rows = tool.json("list", "-n", "100")
    assert {row["kind"] for row in rows} == {"finding"}
    assert len({row["bucket"] for row in rows}) == len(findings)

    finding = findings["no_barrier"]
    shown = tool.json("show", finding["id"])
    for fact in "location", "work_item", "caller":
        assert shown[fact] == finding[fact]


def test_a_sound_program_passes_and_leaves_no_report(check, tool):
    done = check(on=SOUND)
    assert done.stdout.startswith("done\n") and done.stdout.endswith("No findings.\n")
    assert tool.json("list") == []


@pytest.mark.parametrize("command, reason", [
    (["true"], "no call was recorded"),
    (["sh", "-c", '"$0" sound_flag; exit 3', None], "failed with status 3"),
])
def test_it_cannot_tell_where_the_program_fails_or_makes_no_call(check, program, tool, command,
                                                                 reason):
    done = tool.run("check", "--", *[word or program for word in command], status=125)
    assert reason in done.stdout and "incomplete" in done.stdout


@pytest.mark.parametrize("arguments, error", [
    (["--format", "html", "--", "true"], "no format `html`"),
    (["--json", "--format", "sarif", "--", "true"], "not both"),
    (["--suppressions", "absent", "--", "true"], "absent"),
    (["-o", "no/folder", "--", "true"], "no/folder"),
    (["--patience", "-1", "--", "true"], "--patience"),
    (["123456"], "123456"),
    (["program", "input"], "-- and then a command"),
])
def test_bad_usage_is_an_error(tool, arguments, error):
    assert error in tool.run("check", *arguments, status=125).stderr


def test_a_run_may_make_more_buffers_than_a_process_has_guard_pages(check):
    finding, = json.loads(check("--json", on=["many_buffers"], status=1).stdout)
    assert (finding["kernel"], finding["work_item"]) == ("far_inside", [0])


def test_a_stored_report_can_be_checked(check, program, tool):
    tool.record(program, "groups_add", flags=["--always", "--exact"], status=0)
    assert [each["rule"] for each in tool.json("check", "last", status=1)] == ["data-race"]


def test_data_that_was_not_recorded_gives_no_finding(check, program, tool):
    tool.record(program, "groups_add", flags=["--always", "--no-data"], status=0)
    assert "not recorded exactly" in tool.run("check", "last", status=125).stdout


def test_a_suppression_accepts_its_finding_alone(check, tool):
    both = ["groups_add", "unset_flag"]
    offered = re.findall(r"Suppress +(.*)", check(on=both, status=1).stdout)
    accepted = tool.folder / "accepted"
    accepted.write_text(f"# known\n\n{offered[0]}  # on purpose\n* unset_flag other.cl\n")

    done = check("--json", "--suppressions", accepted, on=both, status=1)
    assert [each["kernel"] for each in json.loads(done.stdout)] == ["unset_flag"]
    assert "accepted:4: this suppression met no finding" in done.stderr

    accepted.write_text("data-race groups_*\nunin* * mistakes.cl\n")
    assert "No findings; 2 suppressed" in check("--suppressions", accepted, on=both).stdout


@pytest.mark.parametrize("line", ["data-race", "a b c d", "data-race total sums.cl:six"])
def test_a_malformed_suppression_stops_it_before_the_run(tool, line):
    (tool.folder / "accepted").write_text(f"\n{line}\n")
    done = tool.run("check", "--suppressions", "accepted", "--", "touch", "ran", status=125)
    assert "accepted:2:" in done.stderr and not (tool.folder / "ran").exists()


# ---- The other verbs

def reproducer_of(tool, finding):
    triaged = tool.json("triage", "--no-experiments", finding["id"])
    assert (triaged["rule"], triaged["blame"]) == (finding["rule"], "application")
    assert [row["result"]["outcome"] for row in triaged["export_checks"]] == ["reproduced"]
    return tool.json("show", finding["id"])["reproducer"]["source"]


@pytest.mark.parametrize("name, heart", [
    ("no_barrier", r"(?s)tile\[.*\] = .*tile\["),
    ("past_row", r"row\["),
    ("unset_flag", r"int is_odd;"),
    *(pytest.param(*case, marks=pytest.mark.exhaustive) for case in [
        ("before_start", r"place\["), ("large_shift", r"data\[.*\] = data\["),
        ("some_wait", "barrier"), ("past_private", r"window\["), ("mapped-buffer", "kernel"),
    ]),
])
def test_a_finding_is_minimized_and_exported(findings, tool, name, heart):
    source = reproducer_of(tool, findings[name])
    assert re.search(heart, source) and len(source) < 300


def test_an_exported_overrun_faults_on_a_real_driver(findings, tool):
    tool.run("export", findings["past_row"]["id"], "--format", "c", "--no-check", "-o", "repro.c")
    tool.execute("cc", "repro.c", "-o", "repro", "-lOpenCL", status=0)
    tool.execute("./repro", status=-11)


def test_replay_tells_whether_a_correction_works(findings, tool):
    race = findings["no_barrier"]["id"]
    rows = tool.json("replay", race, "--all-devices", status=1)
    assert {row["device"]: row["outcome"] for row in rows} == {
        "oclgrind": "reproduced", "pocl": "inconclusive"}

    store = "tile[get_local_id(0)] = data[get_global_id(0)];"
    (tool.folder / "fixed.cl").write_text(
        SOURCE.replace(store, store + "barrier(CLK_LOCAL_MEM_FENCE);"))
    tool.run("replay", race, "--source", "fixed.cl", status=0)


@pytest.mark.parametrize("kernel, words", [
    ("past_end", "data[i + 1]"),
    pytest.param("groups_add", "groups_add", marks=pytest.mark.exhaustive)])
def test_debug_stops_in_the_kernel(findings, tool, kernel, words):
    done = tool.run("debug", findings[kernel]["id"], "--", "-batch", status=None)
    assert words in done.stdout, done.stdout + done.stderr


def test_a_finding_goes_through_upload_the_api_and_the_mail(findings, serve, tool):
    finding = findings["no_barrier"]
    assert "data race in kernel no_barrier" in tool.run(
        "export", finding["id"], "--format", "mail", "--no-check").stdout

    server = serve()
    tool.run("upload", finding["id"], env=server.client_settings())
    shown = server.get(f"reports/{finding['id']}")
    assert (shown["kind"], shown["title"]) == ("finding", "data race in kernel no_barrier")


@pytest.mark.slow
def test_the_page_shows_a_finding(findings, serve, browser, tool):
    finding = findings["no_barrier"]
    server = serve(tool=tool)
    browser.sign_in(server, f"/buckets/{server.get('reports/' + finding['id'])['bucket']}")
    browser.sees("data race in kernel no_barrier")
    browser.sees("with nothing to order the two")


def test_an_abort_after_an_overrun_names_the_overrun(tool):
    tool.record(sys.executable, SILENT / "short_operand.py", "abort")
    triaged = tool.json("triage", "last", "--no-minimize", "--no-experiments")
    assert triaged["rule"] == "bad-access" and "element 1000 of 1000" in triaged["cause"]
