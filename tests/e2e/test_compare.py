"""`compare`: no false difference, each cause, and a mismatch from the verb to the mail."""
import json
import re
import shutil
import sys

import pytest

from support.drivers import driver_settings, icd_file
from support.exports import export, in_one_line, parse_mail, prepare
from support.paths import APPS
from support.real_faults import real_program
from support.service import wait_for
from support.tool import Tool

pytestmark = pytest.mark.oclgrind

RESULTS = APPS / "results"
SOUND = "cancel escape quantize add_floats append reserve pad untyped convert iterate*40".split()


def command(file, options, *kernels):
    return [sys.executable, RESULTS / "run.py", file, options, *kernels]


def on(driver, program):
    return ["env", *map("=".join, driver_settings(driver).items()), *program]


def compare(tool, program, *flags, status, **options):
    return tool.json("compare", *flags, "--", *program, status=status, **options)


def add_devices(tool, *names):
    for name in names:
        setting = ["--env", "RUSTICL_ENABLE=llvmpipe"] if name == "rusticl" else []
        tool.run("devices", "add", name, "--icd", icd_file(name), *setting)


def line_of(text):
    lines = (RESULTS / "unsound.cl").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def outcomes(tool, *flags, status=1):
    rows = tool.json("replay", "last", "--all-devices", *flags, status=status)
    return {row["device"]: row["outcome"] for row in rows}


@pytest.fixture
def compared(crashes, tool):
    """compared(MACRO, KERNEL) gives the verb's answer, and `tool` a home with that mismatch."""
    def get(macro, kernel):
        def make(folder):
            found = compare(Tool(folder), command("unsound.cl", f"-D{macro}", "prepare", kernel),
                            status=1)
            (folder / "found.json").write_text(json.dumps(found))

        folder = crashes.once(f"{kernel}.compared", make)
        shutil.copytree(folder / "home", tool.home, dirs_exist_ok=True)
        return json.loads((folder / "found.json").read_text())
    return get


# ---- No false difference

def test_sound_kernels_are_the_same(tool):
    found = compare(tool, command("sound.cl", "", *SOUND), status=0)
    assert (found["outcome"], found["id"], found["values"]) == ("same", None, {})
    assert found["compared"] == found["launches"] == 49
    assert found["devices"] == ["pocl", "oclgrind", "application"]
    assert tool.json("list") == []


@pytest.mark.slow
def test_sound_kernels_are_the_same_on_other_drivers(tool):
    add_devices(tool, "intel")
    found = compare(tool, on("rusticl", command("sound.cl", "", *SOUND)), "-d", "pocl", "-d",
                    "intel", status=0)
    assert found["devices"] == ["pocl", "intel", "application"]


@pytest.mark.parametrize("name", [
    # It reads memory that nothing wrote, and leaves NaNs out.
    pytest.param("pyfai-csr", marks=pytest.mark.slow),
    *[pytest.param(name, marks=pytest.mark.exhaustive) for name in [
        "clblast-gemm-offset", "clblast-dot-index", "clfft-distance", "viennacl-cg",
        "pyopencl-sort", "pyopencl-random", "opencv-resize", "silx-median", "sasmodels-index"]],
])
def test_unharmed_libraries_are_the_same(crashes, tool, name):
    add_devices(tool, "intel")
    program, env = real_program(crashes, name, tool, harmed=False)
    assert compare(tool, program, "-d", "pocl", "-d", "intel", status=0, env=env)["compared"] > 0


def test_tolerances_can_be_set(tool):
    exact = compare(tool, command("sound.cl", "", "untyped"), "--rtol", 0, status=1)
    assert (exact["kernel"], exact["blame"]) == ("untyped", "unknown")
    assert tool.json("compare", "last", status=0)["compared"] == 1


# ---- Causes

def test_a_race_is_named_with_each_devices_value(compared):
    found = compared("RACE", "total")
    assert (found["kernel"], found["launch"], found["argument"], found["element"]) == (
        "total", 2, "out", 0)
    assert found["values"] == {"pocl": 8, "oclgrind": 6, "application": 8}
    assert (found["expected"], found["differing"], found["type"]) == (8, 32, "int")
    assert (found["rule"], found["blame"]) == ("data-race", "application")
    assert f"line {line_of('sums[l] += ')}" in found["cause"]


@pytest.mark.parametrize("macro, kernel, rule, blame, words", [
    ("UNINITIALIZED", "recall", "uninitialized-value", "application",
     f"line {line_of('= seen[l')}"),
    ("OVERFLOW", "grows", "undefined-behaviour", "application", "(2147483647 + 2)"),
    ("OPTION -cl-mad-enable -cl-denorms-are-zero", "rescale", "build-option", "application",
     "option -cl-denorms-are-zero,"),
    pytest.param("GROUP", "rank", "group-size", "unknown", "leaves to each driver",
                 marks=pytest.mark.exhaustive),
])
def test_causes(compared, macro, kernel, rule, blame, words):
    found = compared(macro, kernel)
    assert (found["kernel"], found["rule"], found["blame"]) == (kernel, rule, blame)
    assert words in found["cause"]


def test_a_field_of_a_struct_is_named_in_its_type(compared, tool):
    found = compared("CONVERSION", "locate")
    assert (found["element"], found["member"], found["type"]) == (5, ".cell.y", "int")
    assert found["rule"] == "undefined-behaviour"
    assert f"line {line_of('1e12f')}" in found["cause"]
    assert "out[5].cell.y" in tool.run("show", "last").stdout


@pytest.mark.slow
def test_the_applications_own_results_are_compared(tool):
    found = compare(tool, on("oclgrind", command("unsound.cl", "-DRACE", "total")), "-d", "pocl",
                    status=1)
    assert found["values"] == {"pocl": 8, "application": 6}


# ---- Where it cannot tell

def test_nothing_to_compare_is_no_pass(crashed, tool):
    assert "nothing was compared" in tool.run("compare", "--", "true", status=125).stdout
    for flags in ["--rtol", "-1"], ["--atol", "nan"], ["--device", "absent"]:
        assert flags[1] in tool.run("compare", *flags, "--", "true", status=125).stderr

    crashed("index-from-earlier-kernel")
    found = tool.json("compare", "last", status=125)
    assert found["outcome"] == "inconclusive" and "ended early" in found["gaps"][0]


# ---- The report

def test_a_mismatch_replays_and_tests_a_fix(compared, tool):
    report = compared("RACE", "total")["id"]
    assert [(row["id"], row["kind"]) for row in tool.json("list")] == [(report, "mismatch")]
    assert outcomes(tool) == {"pocl": "passed", "oclgrind": "reproduced"}
    assert tool.json("compare", "last", "--atol", 2, status=0)["outcome"] == "same"

    fixed = tool.folder / "fixed.cl"
    fixed.write_text((RESULTS / "unsound.cl").read_text().replace("if (step > 2)", ""))
    assert set(outcomes(tool, "--source", fixed, status=0).values()) == {"passed"}


@pytest.mark.parametrize("format", ["c", "python"])
@pytest.mark.slow
def test_an_export_prints_both_values_and_fails_where_they_differ(compared, tool, format):
    compared("RACE", "total")
    text = export(tool, format, check=True)
    assert "It failed that way in 2 of 2 runs" in in_one_line(text)

    program = prepare(tool, format, text)
    wrong = tool.execute(*program, env=driver_settings("oclgrind"), status=1).stdout
    assert "out[0]: expected 8, got 6" in wrong and "32 of 256 numbers differ" in wrong
    assert re.search(r"expected (\d+), got \1\n", tool.execute(*program, status=0).stdout)


@pytest.mark.parametrize("kernel, launch, place, values, has_read_back", [
    pytest.param("paint", 1, "picture[5].s1", (0, 128), False, marks=pytest.mark.exhaustive),
    pytest.param("narrow", 1, "out[5]", (1.5, 2.5), True, marks=pytest.mark.exhaustive),
    pytest.param("count_up", 7, "out[5].y", (7, 7.000000001), False, marks=pytest.mark.exhaustive),
    ("collect", 1, "out[10]", (str(2**64 - 11), str(2**64 - 12)), True),
])
@pytest.mark.slow
def test_forms_of_memory(tool, kernel, launch, place, values, has_read_back):
    found = compare(tool, [sys.executable, RESULTS / "forms.py", kernel], status=1)
    assert f"{found['argument']}[{found['element']}]{found['member'] or ''}" == place
    assert (found["values"]["pocl"], found["values"]["oclgrind"]) == values
    assert (found["launch"], found["rule"]) == (launch, "device-specific")
    assert ("application" in found["values"]) == has_read_back

    for format in "c", "python":
        program = prepare(tool, format, export(tool, format))
        runs = [tool.execute(*program, env=driver_settings(name))
                for name in ("pocl-3.1", "oclgrind")]
        assert sorted(run.returncode for run in runs) == [0, 1]
        assert f"{place}: expected " in runs[0].stdout + runs[1].stdout


@pytest.mark.exhaustive
def test_shared_memory_is_counted_from_the_pointer(tool):
    add_devices(tool, "intel")
    found = compare(tool, [sys.executable, RESULTS / "forms.py", "share"], "-d", "pocl", "-d",
                    "intel", status=1)
    assert (found["element"], found["values"]) == (5, {"pocl": 38, "intel": 39})
    assert "It failed that way" in in_one_line(export(tool, "c", check=True))


@pytest.mark.exhaustive
def test_the_server_triages_an_uploaded_mismatch(compared, tool, serve):
    report = compared("UNINITIALIZED", "recall")["id"]
    server = serve("--jobs", 1)
    tool.run("upload", report, env=server.client_settings("data"))

    bucket = wait_for(lambda: [row for row in server.get("buckets")["buckets"] if row["minimized"]],
                      seconds=600)[0]
    assert "uninitialized" in bucket["cause"] and bucket["blame"] == "application"


@pytest.mark.slow
def test_the_page_shows_each_devices_value(compared, tool, serve, browser):
    compared("RACE", "total")
    browser.sign_in(serve(tool=tool))
    browser.click("mismatch in kernel total")
    browser.sees("8 on pocl and application; 6 on oclgrind")


def test_values_stay_home_without_consent_to_data(compared, tool, serve):
    report = compared("RACE", "total")["id"]
    for consent, has_values in ("data", True), ("source", False):
        server = serve()
        tool.run("upload", report, env=server.client_settings(consent))
        assert server.get("buckets")["buckets"][0]["title"] == "mismatch in kernel total"
        assert ("6 on oclgrind" in json.dumps(server.get(f"reports/{report}"))) == has_values

    assert set(outcomes(server.tool, status=125).values()) == {"inconclusive"}


@pytest.mark.exhaustive
def test_a_minimized_race_is_still_that_race_and_no_more(compared, tool):
    compared("RACE", "total")
    tool.run("triage", "last", "--again")
    assert outcomes(tool, "--reproducer") == {"pocl": "passed", "oclgrind": "reproduced"}

    program = prepare(tool, "c", export(tool, "c"))
    flaws = tool.execute("oclgrind", "--data-races", "--uninitialized", "--build-options",
                         "-cl-opt-disable", *program).stderr
    assert "data race" in flaws and "Uninitialized" not in flaws and "Invalid" not in flaws


@pytest.mark.exhaustive
def test_a_miscompilation_from_compare_to_the_mail(tool):
    """PoCL's bug 1390, which 3.1 and 5.0 have."""
    add_devices(tool, "pocl-7.1")
    found = compare(tool, command("unsound.cl", "-DMISCOMPILED", "largest"), "-d", "pocl", "-d",
                    "pocl-7.1", status=1)
    assert found["values"] == {"pocl": 0.9888611, "pocl-7.1": 0.99732286, "application": 0.9888611}
    assert found["expected"] == 0.99732286
    assert (found["rule"], found["blame"]) == ("miscompilation", "driver")

    tool.run("triage", "last", "--time-limit", 20)
    assert outcomes(tool, "--reproducer") == {
        "pocl": "reproduced", "oclgrind": "passed", "pocl-7.1": "passed"}

    mail = parse_mail(export(tool, "mail"))
    assert mail["Subject"] == "[PoCL 3.1] mismatch in kernel largest"
    assert "fails on PoCL 3.1, passes on 7.1" in in_one_line(mail.get_content())
    assert "It failed that way in 2 of 2 runs" in in_one_line(mail.get_content())

    program = prepare(tool, "c", export(tool, "c"))
    tool.execute(*program, status=1)
    checked = tool.execute("oclgrind", "--data-races", "--uniform-writes", "--uninitialized",
                           *program, status=0)
    assert checked.stderr == ""
