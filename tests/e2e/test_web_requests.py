"""How the page behaves when the server is slow, is asked twice, or ends the session."""
import signal
from contextlib import contextmanager

import pytest

from support.service import made_up_report

pytestmark = pytest.mark.slow


@pytest.fixture
def server(serve, browser):
    """A server with one bucket, whose page the browser shows."""
    server = serve()
    server.crash = server.send(made_up_report())
    browser.sign_in(server, f"/buckets/{server.crash['bucket']}")
    return server


@contextmanager
def stalled(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def count_changes(browser):
    browser.script("""
        const original = fetch;
        window.changes = [];
        window.fetch = (url, options) => {
            changes.push(...options.method === "GET" ? [] : [options.method]);
            return original(url, options);
        };
    """)


def test_a_slow_request_shows_that_it_is_busy_and_is_sent_once(server, browser):
    count_changes(browser)
    browser.fill("[name=link]", "https://tracker.example/1")
    with stalled(server):
        browser.press("\ue007", "\ue007")
        browser.click("Save")
        browser.sees("Save", "button[aria-busy]")
    browser.sees("Saved.")

    with stalled(server):
        browser.double_click("[aria-label^=Cancel]")
        browser.sees("Cancel", "button[aria-busy]")
    browser.sees("cancelled", "#jobs")

    # The second click of a pair, after the first has been answered.
    browser.script("arguments[0].dispatchEvent(new MouseEvent('click', arguments[1]))",
                   browser.find("#verdict button"), {"detail": 2, "cancelable": True})
    assert browser.script("return changes") == ["PATCH", "DELETE"]
    assert browser.texts("[aria-busy]") == []


def test_a_request_times_out_and_can_be_made_again(server, browser):
    browser.script("""
        window.patiently = setTimeout.bind(window);
        window.setTimeout = (action, time) => patiently(action, time < 30000 ? time : 100);
    """)
    browser.fill("[name=note]", "late")
    with stalled(server):
        browser.click("Save")
        browser.sees("has not answered in 30 seconds, but may still", "[role=alert]")
        assert browser.find("[name=note]").get_property("value") == "late"
        browser.click("Jobs")
        browser.sees("has not answered in 30 seconds.", ".problem")

    browser.script("window.setTimeout = patiently")
    browser.click("Try again")
    browser.sees("Jobs", "h1")


def test_nothing_stays_on_the_screen_after_a_token_is_revoked(server, browser):
    browser.excuse(401)
    report = f"/reports/{server.crash['id']}"
    for path in f"{report}/exports/mail", "/paste", report:
        token = server.tool.json("token", "add", "admin")
        browser.open(f"{path}#token={token['token']}")
        browser.until(lambda: browser.path == path and browser.texts("h1") != ["Sign in"])

        server.tool.run("token", "revoke", token["id"])
        browser.script("document.dispatchEvent(new Event('visibilitychange'))")
        browser.sees("Sign in", "h1")
        assert "blur" not in browser.driver.title + browser.texts("body")[0]
        assert browser.texts("#notice") == [""]
