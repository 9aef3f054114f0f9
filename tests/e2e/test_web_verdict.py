"""The verdict form in a browser: it undoes nobody's change, and loses nothing that was typed."""
import pytest

from support.service import made_up_report

pytestmark = pytest.mark.slow


@pytest.fixture
def server(serve, browser):
    """A server with one fixed bucket, whose page the browser shows."""
    server = serve()
    server.bucket = f"buckets/{server.send(made_up_report())['bucket']}"
    server.request("PATCH", server.bucket, {"state": "fixed", "fixed_in": "2.0"}, status=200)
    browser.sign_in(server, f"/{server.bucket}")
    return server


def value(browser, name):
    return browser.find(f"[name={name}]").get_property("value")


def stop_refreshing(browser):
    """As in a tab behind another."""
    browser.script("Object.defineProperty(document, 'hidden', {value: true})")


def stored(server, *names):
    return [server.get(server.bucket)[name] for name in names]


def test_a_form_left_open_saves_only_what_was_changed_in_it(server, browser):
    stop_refreshing(browser)
    browser.fill("[name=note]", "ask the vendor")
    server.send(made_up_report(version="2.1"))
    server.request("PATCH", server.bucket, {"link": "https://tracker.example/7"}, status=200)

    browser.click("Save")
    browser.sees("Saved.")
    assert stored(server, "state", "reopened_by", "link", "note") == [
        "open", "viewer 2.1", "https://tracker.example/7", "ask the vendor"]
    assert value(browser, "state") == "open"


def test_a_change_to_the_same_field_is_shown_before_it_is_replaced(server, browser):
    stop_refreshing(browser)
    browser.excuse(409)
    browser.fill("[name=note]", "mine")
    browser.choose("[name=state]", "ignored")
    server.send(made_up_report(version="2.1"))
    server.request("PATCH", server.bucket, {"note": "theirs"}, status=200)

    browser.click("Save")
    browser.sees('its state is reopened by viewer 2.1, its note is "theirs"', "[role=alert]")
    assert stored(server, "state", "note") == ["open", "theirs"]

    browser.click("Save")
    browser.sees("Saved.")
    assert stored(server, "state", "note") == ["ignored", "mine"]


def test_a_typed_note_outlasts_a_reopening_going_back_and_a_new_sign_in(server, browser):
    browser.fill("[name=note]", "half a")
    server.send(made_up_report(version="2.1"))
    browser.sees("reopened", "#standing")
    browser.press(" thought")
    assert (value(browser, "state"), value(browser, "note")) == ("open", "half a thought")

    browser.click("Jobs")
    browser.sees("Jobs", "h1")
    browser.driver.back()
    assert value(browser, "note") == "half a thought"

    browser.excuse(401)
    browser.forget_cookies()
    browser.fill("[name=token]", server.admin)
    browser.click("Sign in", "#sign-in")
    assert value(browser, "note") == "half a thought"

    browser.click("Save")
    browser.sees("Saved.")
    server.request("PATCH", server.bucket, {"note": "newer"}, status=200)
    browser.open(f"/{server.bucket}")
    assert value(browser, "note") == "newer"


def test_a_verdict_goes_to_the_bucket_that_triage_moved_the_report_to(server, browser):
    first, second = server.get(server.bucket)["report"], server.send(made_up_report())["id"]
    browser.open(f"/reports/{second}")
    browser.fill("[name=note]", "the other bug")
    for report in first, second:
        job = server.request("POST", "jobs", {"kind": "triage", "report": report}).json
        server.request("POST", f"jobs/{job['id']}/findings",
                       {"diagnosis": {"cause": "a bad read", "site": report}}, status=204)

    moved = server.get(f"reports/{second}")["bucket"]
    browser.sees(moved, "#standing")
    browser.click("Save")
    browser.sees("Saved.")
    assert server.get(f"buckets/{moved}")["note"] == "the other bug"
    assert stored(server, "state", "note") == ["fixed", None]


def test_a_pasted_text_outlasts_going_back(server, browser):
    browser.open("/paste")
    browser.fill("textarea", "#0  main ()")
    browser.click("Jobs")
    browser.sees("Jobs", "h1")
    browser.driver.back()
    assert browser.find("textarea").get_property("value") == "#0  main ()"
