"""The web page in a browser: signing in, the list of buckets, pasting, and what all views share."""
import re
import time

import pytest

from support.service import made_up_report, made_up_sighting
from support.traces import TRACES

pytestmark = pytest.mark.slow

DAY = 24 * 60 * 60
ENTER, TAB = "\ue007", "\ue004"


def titles(browser):
    return [title.split()[-1] for title in browser.texts(".bucket-link")]


def lists(browser, *kernels):
    browser.until(lambda: titles(browser) == list(kernels))


@pytest.fixture
def server(serve):
    """Three buckets, last seen in the order blur, sharpen, spin."""
    server = serve()
    now = int(time.time())
    server.send(made_up_report("blur", time=now - 60))
    for days in 2, 2, 5:
        server.send(made_up_report("sharpen", version="2.7", time=now - days * DAY))
    server.send(made_up_report(time=now - 10 * DAY, application={"name": "solver"},
                               fault={"kind": "hang", "place": "kernel", "kernel": "spin"}))
    return server


def test_the_printed_link_signs_in_once_and_leaves_no_token(server, browser):
    link = re.search(r"/#token=\w+", server.greeting)[0]
    browser.url = server.url.rstrip("/")
    browser.open(link)
    lists(browser, "blur", "sharpen", "spin")
    assert browser.path == "/"
    assert browser.script("return document.cookie + JSON.stringify(localStorage)") == "{}"

    browser.click("Sign out")
    browser.sees("Sign in", "h1")
    browser.open(link)
    browser.sees("That link has been used")
    assert titles(browser) == []
    browser.excuse(401)


def test_signing_in_takes_an_admin_token_and_goes_on_to_the_view_asked_for(server, browser):
    browser.url = server.url.rstrip("/")
    browser.open("/?q=spin")
    browser.excuse(401)

    browser.press(server.submit, ENTER)
    browser.sees("takes an admin token", "[role=alert]")
    browser.excuse(403)

    browser.fill("[name=token]", server.admin)
    browser.press(ENTER)
    lists(browser, "spin")


def test_the_empty_list_says_what_to_do_and_gives_way_to_the_first_crash(serve, crashes, browser):
    server = serve()
    browser.sign_in(server)
    browser.sees("No crashes yet")
    browser.sees(f"CRASHTOOL_SERVER={browser.url}")

    browser.click("Copy", "#elsewhere")
    browser.sees("Copied")
    assert browser.clipboard() == "crashtool token add submit"

    server.tool.record(*crashes.command("null-build-options"))
    lists(browser, "load_program")


def test_a_row_has_the_count_the_trend_the_blame_and_the_state(server, browser):
    browser.sign_in(server)
    assert browser.rows(".buckets")[1][-4:] == ["3", "unknown", "open", "2 days ago"]

    [bucket] = server.get("buckets?q=sharpen")["buckets"]
    points = browser.find("tr:nth-child(2) .trend polyline").get_attribute("points").split()
    heights = [20 - float(point.split(",")[1]) for point in points]
    assert sorted(heights)[-3:] == [0, 10, 20] and len(heights) == len(bucket["trend"])
    assert heights.index(20) - heights.index(10) == 3


@pytest.mark.parametrize("name, value, kernels", [
    ("kind", "hang", ["spin"]),
    ("days", "7", ["blur", "sharpen"]),
    ("blame", "driver", []),
])
def test_a_filter_narrows_the_list_and_is_in_the_address(server, browser, name, value, kernels):
    browser.sign_in(server)
    browser.choose(f"[name={name}]", value)
    lists(browser, *kernels)
    assert browser.path == f"/?{name}={value}"

    browser.open(browser.path)
    assert titles(browser) == kernels
    assert browser.find(f"[name={name}]").get_attribute("value") == value


def test_search_order_and_states(server, browser):
    [blur] = server.get("buckets?q=blur")["buckets"]
    server.request("PATCH", f"buckets/{blur['id']}", {"state": "fixed"}, status=200)
    browser.sign_in(server)
    assert browser.texts(".tabs a") == ["Open2", "Fixed1", "Ignored0", "Duplicate0", "All3"]

    browser.click("All", ".tabs")
    lists(browser, "blur", "sharpen", "spin")
    browser.choose("[name=sort]", "count")
    browser.until(lambda: titles(browser)[0] == "sharpen")

    browser.fill("#search", "2.7")
    lists(browser, "sharpen")
    assert browser.path == "/?state=all&sort=count&q=2.7"

    browser.fill("#search", "nothing & more")
    browser.sees("No bucket matches")
    browser.driver.back()
    lists(browser, "sharpen", "spin")


def test_a_long_list_comes_in_pages(serve, browser):
    server = serve()
    for number in range(53):
        server.send(made_up_report(f"k{number}", time=1700000000 - number))

    browser.sign_in(server)
    browser.sees("1 to 50 of 53")
    browser.click("Next")
    lists(browser, "k50", "k51", "k52")
    assert browser.path == "/?page=2" and browser.texts("[aria-label=Pages] a") == ["Previous"]

    browser.open("/?page=99999999999")
    assert (titles(browser), browser.path) == (["k50", "k51", "k52"], "/?page=2")


def test_reload_back_and_forward_keep_the_scroll_position(serve, browser):
    def scroll(position):
        """Firefox undoes a script's scrolling until it has painted a jump to a section."""
        browser.until(lambda: position == browser.script("""
            const paint = async () => {
                for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
            };
            return paint().then(() => scrollTo(0, arguments[0])).then(paint).then(() => scrollY);
        """, position))

    def is_at(heading, position):
        browser.sees(heading, "main:not([aria-busy]) h1")
        browser.until(lambda: browser.script("return Math.round(scrollY)") == position)

    server = serve()
    for number in range(20):
        server.send(made_up_report(f"k{number}", time=1700000000 - number))
    browser.resize(1000, 400)
    browser.sign_in(server)
    scroll(700)
    browser.driver.refresh()
    is_at("Buckets", 700)

    browser.script("arguments[0].click()", browser.find("tr:nth-child(11) .bucket-link"))
    is_at("k10", 0)
    scroll(30)
    for _ in range(2):
        browser.click("Exports", ".contents")
    scroll(200)
    browser.driver.refresh()
    is_at("k10", 200)
    for step, heading, position in [("back", "k10", 30), ("back", "Buckets", 700),
                                    ("forward", "k10", 30), ("forward", "k10", 200)]:
        getattr(browser.driver, step)()
        is_at(heading, position)


def test_a_quoted_id_is_found_whatever_became_of_its_crash(serve, browser):
    server = serve("--samples", 1)
    stored = server.send(made_up_report())
    counted = server.request("POST", "signatures", made_up_sighting(device="Xeon")).json["id"]
    server.request("PATCH", f"buckets/{stored['bucket']}", {"state": "ignored"}, status=200)

    browser.sign_in(server)
    browser.fill("#search", f" {counted[:8].upper()} ")
    browser.sees("only counted", "#quoted")
    assert all(text in browser.texts("#quoted")[0] for text in (counted, "viewer 1.0", "Xeon"))
    browser.click("Show 1 bucket in another state")
    lists(browser, "blur")

    browser.fill("#search", stored["id"])
    browser.click(stored["id"], "#quoted")
    browser.sees(stored["id"], "#report")

    browser.excuse(404)
    browser.open(f"/reports/{counted}")
    browser.sees("only counted", "#notice")
    assert browser.path == f"/buckets/{stored['bucket']}"


def test_buckets_and_their_reports_are_filtered_by_users_devices(server, browser):
    report = server.send(made_up_report("sharpen", "2.8", "5.0", on="Ryzen 9"))["id"]
    browser.sign_in(server)
    browser.choose("[name=driver]", "PoCL 5.0")
    lists(browser, "sharpen")

    browser.click("SIGSEGV in kernel sharpen")
    browser.sees("viewer 2.8 on PoCL 5.0", "#reports")
    assert [[" ".join(cell.split()) for cell in row] for row in browser.rows("#users")] == [
        ["unknown", "PoCL 3.1", "3"], ["Ryzen 9", "PoCL 5.0", "1"]]
    browser.choose("#reports [name=device]", "Ryzen 9")
    browser.until(lambda: browser.texts("#reports li a") == [report])

    browser.click("Ryzen 9", "#users")
    lists(browser, "sharpen")
    assert browser.find("[name=device]").get_property("value") == "Ryzen 9"


def test_a_version_leads_to_the_buckets_of_its_application(server, browser):
    browser.sign_in(server)
    browser.click("SIGSEGV in kernel sharpen")
    browser.click("viewer", "#versions")
    lists(browser, "blur", "sharpen")
    browser.click("Application: viewer")
    lists(browser, "blur", "sharpen", "spin")


def test_the_keyboard_alone_finds_a_bucket_and_settles_it(server, browser):
    browser.sign_in(server)
    browser.press(TAB)
    assert browser.focused() == "Skip to the content"
    browser.press("jjjk")
    assert browser.focused() == "SIGSEGV in kernel sharpen"

    browser.press("/", "jk")
    browser.sees("No open bucket matches")
    browser.fill("#search", "blur")
    lists(browser, "blur")
    browser.until(lambda: browser.press(TAB) or "blur" in browser.focused())
    browser.press(ENTER)
    browser.sees("blur", "h1")
    assert browser.focused() == "main" and "blur" in browser.driver.title

    browser.until(lambda: browser.press(TAB) or browser.focused() == "state")
    browser.press("i", TAB, "not ours", TAB, TAB, ENTER)
    browser.sees("ignored", "#standing")
    assert server.get("buckets?state=ignored")["buckets"][0]["note"] == "not ours"
    assert browser.focused() == "Save"


def test_it_is_light_or_dark_as_the_system_is_until_told_otherwise(server, browser):
    def is_dark():
        colours = browser.script("const style = getComputedStyle(document.body);"
                                 "return [style.backgroundColor, style.color]")
        page, text = (int(re.search(r"\d+", colour)[0]) for colour in colours)
        assert abs(page - text) > 150
        return page < text

    browser.sign_in(server)
    assert not is_dark()
    browser.prefer("dark")
    browser.until(is_dark)

    browser.click("Light theme")
    browser.open("/jobs")
    assert not is_dark()
    browser.click("Dark theme")
    assert is_dark()


def test_a_pasted_backtrace_becomes_a_bucket(serve, browser):
    server = serve()
    browser.sign_in(server)
    browser.click("Paste a backtrace")
    browser.fill("textarea", "Hello, it crashed.")
    browser.click("Store")
    browser.until(lambda: browser.texts("[role=alert]"))
    browser.excuse(400)
    assert browser.find("textarea").get_attribute("value") == "Hello, it crashed."

    browser.fill("textarea", TRACES["gdb-bt.null-build-options"].text.decode())
    browser.click("Store")
    browser.sees("SIGSEGV in load_program", "h1")
    browser.sees("build_options is null in load_program", "#cause")
    assert browser.texts("button:disabled") == ["Replay", "Minimize"]
    assert browser.texts("#exports :not(p) > code") == ["report.eml", "report.md", "report.crash"]

    browser.click("Paste a backtrace")
    browser.sees("Paste a backtrace", "h1")  # the bucket's page has a text field too
    browser.fill("textarea", TRACES["made-up.localised-two-crashes"].text.decode())
    browser.click("Store")
    browser.sees("Found 2 crashes")
    assert server.get("buckets")["total"] == 3


def test_a_wrong_address_says_what_is_wrong(server, browser):
    browser.sign_in(server, "/nowhere")
    browser.sees("There is no page at this address.")
    browser.open("/buckets/000000000000")
    browser.sees("000000000000", ".problem")
    browser.excuse(404)
    browser.click("All buckets")
    lists(browser, "blur", "sharpen", "spin")


def test_the_list_outlasts_a_restart_of_the_server(server, browser):
    browser.sign_in(server)
    server.stop()
    browser.sees("The server does not answer")
    assert browser.texts("#notice code") == ["crashtool serve"]

    server.start().send(made_up_report("denoise"))
    lists(browser, "denoise", "blur", "sharpen", "spin")
    browser.excuse("net::ERR_", 503)
