"""What neither a stranger's report nor another site can make the web page do."""
import functools
import http.server
import re
import sqlite3
import threading

import pytest

from support.handmade import Handmade
from support.paths import ROOT
from support.service import made_up_report
from support.traces import TRACES

MARKUP = "<img src=x onerror=document.title=1></pre><script>document.title=1</script>"
REVERSING = "\u202e"


def test_the_pages_name_no_other_host():
    text = "".join(path.read_text() for path in (ROOT / "web-static").rglob("*.*"))
    assert set(re.findall(r"https?://[\w.-]+", text)) == {"http://www.w3.org"}, "SVG's namespace"


def store_hostile_report(tool):
    text = MARKUP + REVERSING
    handmade = Handmade()
    handmade.environment["POCL_DEBUG"] = text
    kernel = handmade.kernel(text, f'kernel void k(int a) {{}} /* {text} */ "{text}', options=text)
    launch = handmade.launch(kernel, 1)

    pairs = [{"name": text, "value": text}]
    frame = {"function": text, "file": text, "module": text, "arguments": pairs}
    handmade.store(
        tool, {"signal": 6, "place": "kernel", "kernel": text, "message": text,
               "call_number": launch["began"]},
        application={"name": text, "version": text, "annotations": pairs}, notes=[text],
        device={"platform": text, "name": text}, host={"system": text},
        threads=[{"thread_name": text, "frames": [frame]}])


@pytest.mark.slow
def test_a_reports_text_stays_text(tool, serve, browser):
    def check_view(*places):
        for place in places:
            browser.sees("<img src=x", place)
        assert browser.script("return document.querySelector('main :is(img, script)')") is None
        assert REVERSING not in browser.texts("body")[0]

    store_hostile_report(tool)
    with sqlite3.connect(tool.home / "crashtool.db") as db:
        db.execute("UPDATE buckets SET note = ?, link = 'javascript:void(0)'", [MARKUP])

    browser.sign_in(serve(tool=tool))
    check_view(".buckets")
    browser.click("SIGABRT")
    browser.click("Every frame")
    check_view("h1", "#cause", "#source", "#arguments", "#backtrace details", "#calls",
               "#versions", "#report")
    assert browser.find("[name=note]").get_attribute("value") == MARKUP
    assert browser.texts("a[href^=javascript]") == []

    browser.click("<img", "#versions")
    check_view(".filters", ".buckets")
    browser.open("/reports/last/exports/mail")
    check_view("pre")


@pytest.mark.slow
def test_the_policy_refuses_markup_inline_styles_and_other_origins(serve, browser):
    server, other = serve(), serve()
    browser.sign_in(server)
    browser.script("""
        window.refused = new Set();
        addEventListener("securitypolicyviolation", event => refused.add(event.effectiveDirective));
        try { document.body.innerHTML = "<b>markup</b>"; } catch {}
        document.body.setAttribute("style", "color: red");
        new Image().src = arguments[0] + "/icon.svg";
        fetch(arguments[0] + "/api/v1/health").catch(() => {});
    """, other.url.rstrip("/"))

    wanted = {"require-trusted-types-for", "style-src-attr", "img-src", "connect-src"}
    browser.until(lambda: set(browser.script("return [...refused]")) == wanted)
    browser.excuse("Content Security Policy", "Content-Security-Policy", "TrustedHTML")


@pytest.fixture
def other_site(tmp_path):
    """The port of a site with one empty page."""
    (tmp_path / "index.html").write_text("<!DOCTYPE html><body>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        yield site.server_port
        site.shutdown()


# From another port of the same host the browser does send the cookie.
@pytest.mark.slow
@pytest.mark.parametrize("host, refusal", [("127.0.0.1", "another site"), ("localhost", "token")])
def test_another_site_cannot_use_the_session(serve, browser, other_site, host, refusal):
    server = serve()
    server.send(made_up_report())
    browser.sign_in(server)
    browser.driver.get(f"http://{host}:{other_site}/")

    read = browser.script("return fetch(arguments[0], {credentials: 'include'})"
                          ".then(reply => reply.text(), () => 'refused')",
                          f"{browser.url}/api/v1/buckets")
    assert read == "refused"

    browser.script("""
        const form = Object.assign(document.createElement("form"),
                                   {method: "post", enctype: "text/plain", action: arguments[0]});
        form.append(Object.assign(document.createElement("textarea"),
                                  {name: "text", value: arguments[1]}));
        document.body.append(form);
        form.submit();
    """, f"{browser.url}/api/v1/pastes", TRACES["gdb-bt.null-build-options"].text.decode())
    browser.until(lambda: browser.path == "/api/v1/pastes")
    browser.sees(refusal)
    assert server.get("buckets")["total"] == 1
    browser.excuse(401, 403, 404, "CORS", "net::ERR_", "Content Security Policy")
