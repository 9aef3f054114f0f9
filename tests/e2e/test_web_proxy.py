"""The page and the client behind nginx, with TLS, under a path prefix."""
import os
import re

import pytest

from support.handmade import Handmade
from support.proxy import Proxy
from support.service import made_up_report

pytestmark = pytest.mark.slow


@pytest.fixture
def proxy(serve, tmp_path):
    proxy = Proxy(tmp_path / "nginx", "/gpu/crashes")
    proxy.server = serve("--behind-proxy", "--public-url", f"{proxy.url}/")
    proxy.start(proxy.server)
    yield proxy
    proxy.stop()


def test_a_client_uploads_through_it(proxy, tool):
    data = os.urandom(3 << 20)
    handmade = Handmade()
    handmade.trip_on(handmade.buffer(len(data), data), 7)
    handmade.store(tool)

    tool.run("upload", "last", env=proxy.server.client_settings() | {
        "CRASHTOOL_SERVER": f"{proxy.url}/", "CRASHTOOL_CA_FILE": str(proxy.certificate)})
    assert proxy.server.get("reports/last")["data"]["exact"] >= len(data)


@pytest.mark.firefox
def test_a_maintainer_works_through_it(proxy, browser):
    server = proxy.server
    browser.url = proxy.url
    browser.open(re.search(f"{proxy.url}(/#token=\\w+)", server.greeting)[1])
    browser.sees(f"CRASHTOOL_SERVER={proxy.url}\n")
    assert browser.path == "/"

    crash = server.send(made_up_report(on="Xeon"))
    browser.open(f"/reports/{crash['id']}/exports/mail")
    browser.click(crash["id"])
    browser.click("Download: report.md")
    assert "blur" in browser.downloaded("report.md").read_text()
    browser.click("Copy link")
    browser.until(lambda: browser.clipboard().startswith(f"{proxy.url}/api/v1/reports/"))

    browser.fill("[name=note]", "through the proxy")
    browser.click("Save")
    browser.sees("Saved.")
    browser.driver.refresh()
    assert browser.find("[name=note]").get_property("value") == "through the proxy"

    browser.click("Xeon", "#users")
    browser.sees("blur", ".bucket-link")
    assert browser.path == "/?state=all&device=Xeon"
    browser.click("Jobs")
    browser.sees("Jobs", "[aria-current]")
    browser.sees("Triage", ".job")
    assert all(path.startswith(f"{proxy.prefix}/") for path in proxy.paths())

    browser.driver.get(f"{proxy.url}/api/v1/session")
    [cookie] = browser.driver.get_cookies()
    assert (cookie["path"], cookie["secure"]) == (f"{proxy.prefix}/api/v1", True)

    browser.excuse(401, 404, 502, 503)
    browser.open("")
    server.stop()
    browser.click("Sign out")
    browser.sees("The server does not answer", "#notice")
    server.start()
    browser.click("Sign out")
    browser.sees("Sign in", "h1")
    browser.open("/jobs")
    assert browser.texts("h1") == ["Sign in"]
