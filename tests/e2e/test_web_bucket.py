"""A bucket's page in a browser, with real crashes."""
import random

import pytest

from support.handmade import Handmade, endless, ints
from support.service import made_up_report, unpack
from support.tool import Tool

pytestmark = pytest.mark.slow

CRASH = "index-from-earlier-kernel"
PHONE = (360, 740)


@pytest.fixture
def server(crashes, tool, serve):
    """It has one crash, triaged and minimized."""
    def triage(folder):
        crashes.copy_into(Tool(folder), CRASH, "minimized").run("triage", "last")

    triaged = crashes.once(f"{CRASH}.triaged", triage)
    tool.execute("cp", "-r", triaged / "home", tool.home, status=0)
    return serve(tool=tool)


@pytest.fixture
def report(server, browser):
    """That crash, whose bucket the browser shows."""
    report = server.get("reports/last")
    browser.sign_in(server, f"/buckets/{report['bucket']}")
    return report


def box(browser, selector):
    return browser.script("return arguments[0].getBoundingClientRect().toJSON()",
                          browser.find(selector))


def test_it_leads_with_the_cause_and_then_shows_all_that_is_known(report, browser):
    order = browser.script("return [...document.querySelectorAll('.columns > div > section')]"
                           ".map(section => section.id)")
    assert order == ["cause", "source", "arguments", "devices", "backtrace", "calls", "versions",
                     "users", "reproducer", "exports"]
    assert browser.texts("#cause .lead") == [report["cause"].replace("`", "")]
    assert len(browser.texts("#cause li")) == len(report["diagnosis"]["evidence"]) > 0

    program = report["programs"][0]
    lines = program["source"].rstrip().split("\n")
    assert browser.texts("#source .at-fault") == [lines[program["fault_line"] - 1]]

    arguments = [[row["name"], row["type"], row["value"]] for row in report["launch"]["arguments"]]
    assert [row[1:4] for row in browser.rows("#arguments")] == arguments != []
    outcomes = {row[0]: row[2] for row in browser.rows("#devices > :nth-child(2)")}
    assert (outcomes["pocl"], outcomes["oclgrind"]) == ("reproduced", "flagged")

    assert browser.texts("#backtrace .line") == report["backtrace"]
    assert browser.texts("#calls .line")[-1].startswith(report["last_calls"][-1]["text"])
    assert browser.texts("#calls .at-fault")[0].startswith("clEnqueueNDRangeKernel(")
    assert [row[1] for row in browser.rows("#versions")] == [CRASH, "PoCL"]

    browser.click("Buckets")
    browser.sees(report["cause"].replace("`", ""), ".excerpt")
    assert browser.rows(".buckets")[0][-3:-1] == ["application", "open"]


def test_the_reproducer_stands_beside_the_original(report, browser):
    original, minimized = box(browser, ".beside > :first-child"), box(browser, ".beside > * + *")
    assert original["top"] == minimized["top"] and original["right"] <= minimized["left"]

    source = report["reproducer"]["source"].rstrip()
    assert browser.texts(".beside > * + * .line") == source.split("\n")
    assert browser.texts(".beside .at-fault") == browser.texts("#source .at-fault")


def test_long_source_and_folded_frames_unfold(tool, serve, browser):
    source = "".join(f"int number{line};\n" for line in range(40)) + "kernel void last() {}\n"
    handmade = Handmade()
    launch = handmade.launch(handmade.kernel("last", source))
    frames = [{"function": name, "module": "/lib/libc.so.6"} for name in ("raise", "abort")]
    handmade.store(tool, {"signal": 6, "place": "kernel", "kernel": "last",
                          "call_number": launch["began"]},
                   threads=[{"frames": [*frames, {"function": "main", "module": "/bin/viewer"}]}])

    browser.sign_in(serve(tool=tool), "/reports/last")
    assert browser.texts("#source .line") == ["kernel void last() {}"]
    browser.click("Show 40 lines above", "#source")
    assert browser.texts("#source .line") == source.splitlines()

    assert "2 frames" in browser.texts("#backtrace .line")[0]
    browser.click("Every frame")
    browser.sees("#1  abort in /lib/libc.so.6", "#backtrace")


def test_every_export_can_be_copied_and_downloaded(server, report, browser):
    def without_date(text):
        return [line for line in text.splitlines() if not line.startswith("Date:")]

    for form in server.get("formats")["formats"]:
        name, path = form["file_name"], f"reports/{report['id']}/exports/{form['name']}"
        wanted = server.request("GET", path, status=200).body
        browser.click(f"Download: {name}")
        saved = browser.downloaded(name).read_bytes()

        if form["name"] == "report":
            assert unpack(saved) == unpack(wanted)
            browser.click(f"Copy link: {name}")
            browser.until(lambda: browser.clipboard() == f"{browser.url}/api/v1/{path}")
            continue

        browser.click(f"Copy: {name}")
        browser.sees(f"Copied {name}")
        for text in saved.decode(), browser.clipboard():
            assert without_date(text) == without_date(wanted.decode())


def test_copying_works_where_plain_http_has_no_clipboard_interface(report, browser):
    browser.script("navigator.clipboard.writeText = undefined")
    browser.click("Copy: repro.py")
    browser.sees("Copied repro.py")
    assert "import pyopencl" in browser.clipboard()


def test_a_programs_data_file_is_downloaded_with_it(tool, serve, browser):
    data = random.Random(1).randbytes(1 << 20)
    handmade = Handmade()
    handmade.trip_on(handmade.buffer(len(data), data), 7)
    server = serve(tool=handmade.store(tool))
    name = server.request("GET", "reports/last/exports/c").headers["Crashtool-Data-File"]

    browser.sign_in(server, "/reports/last")
    browser.click("Download: repro.c")
    assert name in browser.downloaded("repro.c").read_text()
    assert data in browser.downloaded(name).read_bytes()


def test_every_view_has_an_address_and_fits_a_phone(report, browser):
    browser.resize(*PHONE)
    views = {"/": "Buckets", "/jobs": "Jobs", "/paste": "Paste a backtrace",
             f"/reports/{report['id']}/exports/mail": "report.eml",
             f"/reports/{report['id']}": report["title"],
             f"/buckets/{report['bucket']}#reproducer": report["title"]}
    for path, heading in views.items():
        browser.open(path)
        assert browser.texts("h1") == [heading]
        assert browser.script("const page = document.documentElement;"
                              "return page.scrollWidth - page.clientWidth") == 0, path
        assert browser.script("return [...document.querySelectorAll('nav a')].every(tab =>"
                              "tab.getBoundingClientRect().right <= innerWidth - 12)"), path

    assert 0 <= box(browser, "#reproducer")["top"] < 50
    browser.click("repro.c", "#exports")
    browser.sees("clEnqueueNDRangeKernel", "pre.scrolls")
    assert browser.path == f"/reports/{report['id']}/exports/c"

    browser.driver.back()
    browser.sees(report["title"], "h1")
    assert 0 <= box(browser, "#exports")["top"] < PHONE[1]


def test_a_running_job_shows_its_progress_and_can_be_cancelled(tool, serve, browser):
    server = serve("--jobs", 1, tool=endless().store(tool))
    browser.sign_in(server, "/reports/last")
    browser.sees("replaying on pocl", "#jobs progress + * pre")

    browser.click("Replay")
    browser.until(lambda: browser.texts("#jobs .badge") == ["queued", "running"])
    browser.click("Cancel", ".job:last-child")
    browser.until(lambda: browser.texts("#jobs .badge") == ["running", "cancelled"])
    browser.sees("on pocl", "#jobs progress + * pre")


def test_replay_and_minimize_bring_their_results_to_the_page(tool, serve, browser):
    handmade = Handmade()
    handmade.trip_on(handmade.buffer(4, ints(7)), 7)
    server = serve(tool=handmade.store(tool, {"signal": 11, "place": "kernel",
                                              "kernel": "tripwire"}))
    browser.sign_in(server, "/reports/last")
    browser.sees("Triage", "#jobs")
    browser.click("Cancel")
    browser.sees("cancelled", "#jobs")

    browser.excuse("net::ERR_", 503)
    server.stop()
    server.start("--jobs", 1)
    browser.fill("[name=note]", "half a thought")
    browser.choose("[aria-label=Device]", "pocl")
    browser.click("Replay")
    browser.sees("Replay on pocl", "#jobs")
    browser.sees("reproduced", "#devices")
    browser.sees("reproduced on pocl", "#jobs .outcome")

    browser.click("Minimize")
    browser.sees("kernel void tripwire", ".beside > * + *")
    browser.until(lambda: browser.texts(".job .row > .badge") == ["done", "done", "cancelled"])
    browser.sees("C program, checked: reproduced on pocl", "#reproducer")
    browser.click("Log", "#jobs")
    browser.sees("tokens", "#jobs pre")
    assert browser.find("[name=note]").get_attribute("value") == "half a thought"


def test_a_failed_job_says_why(serve, browser):
    server = serve("--jobs", 1)
    report = server.send(made_up_report(content="stack"))["id"]
    server.request("POST", "jobs", {"kind": "replay", "report": report}, status=202)
    [problem] = [job["problem"] for job in server.finished_jobs(2) if job["state"] == "failed"]

    browser.sign_in(server, "/jobs")
    browser.sees(problem[1:], ".job .problem")


def test_a_verdict_is_saved_or_refused_and_a_later_crash_reopens(serve, browser):
    server = serve()
    bucket, other = (server.send(made_up_report(kernel))["bucket"] for kernel in ("blur", "spin"))
    browser.sign_in(server, f"/buckets/{bucket}")

    browser.choose("[name=state]", "fixed")
    browser.fill("[name=fixed_in]", "2.0")
    browser.fill("[name=link]", "tracker.example/41")
    browser.click("Save")
    browser.sees("“Link” must start with https://", "[role=alert]")
    browser.excuse(400)

    browser.fill("[name=link]", " https://tracker.example/41 ")
    browser.click("Save")
    browser.sees("fixed in 2.0", "#standing")
    browser.find("#standing a[href='https://tracker.example/41']")

    server.send(made_up_report("blur", version="2.1"))
    browser.sees("reopened", "#standing")
    assert ["Application", "viewer", "2.1", "1"] in browser.rows("#versions")
    assert len(browser.texts("#reports li")) == 2

    browser.choose("[name=state]", "duplicate")
    browser.fill("[name=duplicate_of]", "nowhere")
    browser.click("Save")
    browser.sees("“Duplicate of”: there is no bucket 'nowhere'.", "[role=alert]")
    assert browser.focused() == "duplicate_of"

    browser.fill("[name=duplicate_of]", f"{other[:8]} ")
    browser.click("Save")
    browser.click(other, "#standing")
    browser.sees(bucket, "#seen")
    browser.sees("3 crashes\n2 of them in duplicates", "#seen")


def test_another_report_shows_its_buckets_cause_with_names_as_code(serve, browser):
    server = serve()
    first, second = (server.send(made_up_report())["id"] for _ in range(2))
    job = server.request("POST", "jobs", {"kind": "triage", "report": first}).json
    cause = "Assertion `n' failed, as `rows[i + 1]` overran `rows`."
    server.request("POST", f"jobs/{job['id']}/findings", {"diagnosis": {"cause": cause}},
                   status=204)

    browser.sign_in(server, f"/reports/{second}")
    assert browser.texts("#cause .lead code") == ["rows[i + 1]", "rows"]
    assert "not triaged" not in browser.texts("#cause")[0].lower()
    assert browser.texts("#cause a") == [first]


def test_the_source_has_the_users_own_file_and_line_numbers(crashed, serve, browser):
    tool = crashed("constant-table-after-line")
    tool.run("triage", "last", "--no-minimize", "--no-experiments")
    server = serve(tool=tool)
    browser.sign_in(server, f"/buckets/{server.get('reports/last')['bucket']}")

    assert browser.find("#source .at-fault").get_attribute("data-number") == "6"
    assert "levels.cl:" in browser.texts("#source .line")
    assert "at fault in line 6 of levels.cl" in browser.find("#source").text
