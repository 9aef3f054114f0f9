"""A program that ends after a failed call or build gets a report, and so does one that asks."""
import json
import shutil
import signal
import sys

import pytest

from support.faults import line_of, only_report, recorded
from support.paths import APPS, BUILD

BAD_GROUP = "failure after CL_INVALID_WORK_GROUP_SIZE from clEnqueueNDRangeKernel"
HINT = "crashtool check"


@pytest.fixture
def gives_up(crashes):
    return crashes.command("gives-up")


@pytest.mark.parametrize("way, ending", [
    ("run", "exit"), ("preload", "exit"), ("layer", "exit"),
    ("run", "_exit"), ("run", "read-on"), ("preload", "thread")])
def test_a_failing_end_after_a_failed_call_is_reported(tool, gives_up, way, ending):
    done = recorded(tool, way, *gives_up, ending, status=3)

    report = only_report(tool)
    assert BAD_GROUP in done.stderr and HINT not in done.stderr
    assert (report["kind"], report["title"]) == ("failed-call", BAD_GROUP)
    assert report["fault"]["exit_status"] == 3
    assert report["caller"]["line"] == line_of(APPS / "gives-up.c", "return clEnqueueNDRangeKernel")


@pytest.mark.parametrize("probe", ["probe-sizes", "probe-memory", "probe-query"])
def test_an_error_that_the_program_gets_past_makes_no_report(tool, gives_up, probe):
    done = tool.record(*gives_up, probe, status=3)

    assert tool.json("list") == []
    assert len(done.stderr.splitlines()) == 1 and HINT in done.stderr


def test_a_program_that_succeeds_makes_no_report(tool, gives_up):
    assert tool.record(*gives_up, "succeed", status=0).stderr == ""
    assert tool.json("list") == []


def test_a_failing_child_is_reported_though_its_parent_succeeds(tool, gives_up):
    tool.record("sh", "-c", '"$0" exit; true', *gives_up, status=0)

    assert only_report(tool)["title"] == BAD_GROUP


def test_a_failed_call_goes_through_triage_to_the_mail(tool, gives_up):
    tool.record(*gives_up, status=3)

    found = tool.json("triage", "last")
    assert found["blame"] == "application" and "a multiple of" in found["cause"]
    assert [check["result"]["outcome"] for check in found["export_checks"]] == ["reproduced"]
    assert "exit status 3" in tool.run("export", "last", "--format", "mail").stdout


@pytest.mark.parametrize("way, ending", [("run", "raise"), ("layer", "wrap"), ("run", "exit")])
def test_an_exception_from_a_failed_call_is_reported(tool, way, ending):
    recorded(tool, way, sys.executable, APPS / "raises.py", ending, status=1)

    report = only_report(tool)
    assert (report["title"], report["application"]["name"]) == (BAD_GROUP, "raises.py")
    assert report["caller"]["line"] == line_of(APPS / "raises.py", "fill(queue")


@pytest.mark.parametrize("way", ["run", "layer"])
def test_another_exception_is_not_put_down_to_a_handled_error(tool, way):
    done = recorded(tool, way, sys.executable, APPS / "raises.py", "handle", status=1)

    assert "ValueError" in done.stderr and "saved as" not in done.stderr
    assert tool.json("list") == []


def test_an_ignored_build_is_named_and_not_the_calls_that_fail_after_it(tool, gives_up):
    tool.record(*gives_up, "ignore-build", status=3)

    assert only_report(tool)["title"] == "failed build: use of undeclared identifier 'missing'"


@pytest.mark.oclgrind
def test_a_failed_build_has_the_users_line_and_keeps_its_message(tool):
    message = "passing 'float' to parameter of incompatible type 'cfloat_t'"
    tool.record(sys.executable, APPS / "raises.py", "build", status=1)

    found = tool.json("triage", "last", "--no-minimize")
    report = only_report(tool)
    assert found["cause"] == f"The source does not build at line 3, column 26: {message}."
    assert found["blame"] == "application"
    assert [row["detail"] for row in found["replays"]] == [f"line 3: {message}"] * 2
    assert (report["kind"], report["location"]["line"]) == ("failed-build", 3)
    assert report["caller"]["file"].endswith("raises.py")


def test_a_failed_build_is_minimized_to_the_same_message(tool, gives_up):
    tool.record(*gives_up, "ignore-build", status=3)
    tool.run("minimize", "last")

    reproducer = only_report(tool)["reproducer"]
    assert reproducer["tokens_after"] <= 10
    assert "missing" in reproducer["source"]


def test_a_failed_build_and_its_message_reach_a_server(tool, gives_up, serve):
    server = serve()
    tool.record(*gives_up, "ignore-build", status=3)
    tool.run("upload", "last", env=server.client_settings("source"))

    found = server.get("buckets?kind=failed-build")["buckets"]
    assert [bucket["id"] for bucket in found] == [only_report(tool)["bucket"]]


def test_always_reports_a_sound_run(tool, gives_up):
    tool.record(*gives_up, "probe-sizes", flags=["--always"], status=3)

    assert only_report(tool)["kind"] == "requested"
    assert [row["outcome"] for row in tool.json("replay", "last")] == ["passed"]
    assert "shows no fault" in tool.json("triage", "last")["cause"]


def test_always_adds_nothing_to_a_failure(tool, gives_up):
    tool.record(*gives_up, flags=["--always"], status=3)

    assert only_report(tool)["kind"] == "failed-call"


@pytest.mark.parametrize("is_supervised", [False, True], ids=["linked", "run"])
def test_a_program_asks_for_a_report_and_its_later_crash_is_reported_too(tool, is_supervised):
    tool.execute("cc", "-g", APPS / "asks-for-report.c", f"-I{BUILD}/include", f"-L{BUILD}/lib",
                 f"-Wl,-rpath,{BUILD}/lib", "-lcrashtool", "-lOpenCL", "-o", "asker", status=0)
    done = (tool.record if is_supervised else tool.execute)("./asker", status=-signal.SIGABRT)

    crash, asked = (tool.json("show", row["id"]) for row in tool.json("list"))
    assert done.stdout == "0\n" and done.stderr.count("saved as report") == 2
    assert asked["kind"] == "requested" and asked["frames"][0]["function"] == "main"
    assert asked["application"]["annotations"] == [
        {"name": "reason", "value": "the sum is 7, not 8"}]
    assert (crash["kind"], crash["call_count"]) == ("signal", asked["call_count"] + 1)


def test_reports_made_under_pytest_name_their_tests(tool):
    shutil.copy(APPS / "suite-with-bad-indices.py", tool.folder / "test_take.py")
    tool.record(sys.executable, "-m", "pytest", "-q", "-n", "1", "test_take.py", status=1)

    reports = [tool.json("show", row["id"])["application"] for row in tool.json("list")]
    assert {report["name"] for report in reports} == {"pytest"}
    assert sorted(report["annotations"][0]["value"] for report in reports) == [
        "test_take.py::test_take[-2000000000]", "test_take.py::test_take[2000000000]"]


def test_a_tests_parameters_leave_only_with_consent_to_data(tool, serve):
    server = serve()
    shutil.copy(APPS / "suite-with-bad-indices.py", tool.folder / "test_take.py")
    tool.record(sys.executable, "-m", "pytest", "-q", "test_take.py", status=None)
    report = only_report(tool)["id"]
    tool.run("upload", report, env=server.client_settings("source"))

    sent = server.get(f"reports/{report}")
    assert sent["application"]["annotations"][0]["value"] == "test_take.py::test_take"


@pytest.mark.parametrize("ending, format", [("abort", 1), ("exit", 2), ("probe-sizes", 2)])
def test_a_report_names_the_lowest_format_that_can_read_it(tool, gives_up, ending, format):
    tool.record(*gives_up, ending, flags=["--always"], status=None)
    tool.run("export", "last", "--format", "report", "-o", "saved.crash")

    text = tool.execute("tar", "--zstd", "-xOf", "saved.crash", "report.json", status=0).stdout
    assert json.loads(text)["format"] == format
