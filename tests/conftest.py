"""Fixtures that every test may use, and the closing count."""
import inspect
import shutil
import signal

import pytest

from support.crashes import RACY, Crashes
from support.cuda import pycuda_python
from support.drivers import HAS_OCLGRIND
from support.receivers import Webhook
from support.service import Server
from support.tool import Tool


@pytest.fixture
def tool(tmp_path):
    """crashtool with an empty home of its own."""
    tool = Tool(tmp_path)
    yield tool

    # That ends a process which still tries to upload.
    shutil.rmtree(tool.home / "outbox", ignore_errors=True)


@pytest.fixture
def pycuda(tool):
    return pycuda_python(tool)


@pytest.fixture(scope="session")
def crashes(tmp_path_factory, worker_id):
    """Test programs and their reports, each made once in a run."""
    folder = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        folder = folder.parent
    return Crashes(folder / "crashes")


@pytest.fixture
def crashed(crashes, tool):
    """crashed(NAME) gives `tool` a home in which `last` is that program's report."""
    return lambda name, **how: crashes.copy_into(tool, name, "captured", **how)


@pytest.fixture
def minimized(crashes, tool):
    """Like `crashed`, with the report minimized."""
    return lambda name, **how: crashes.copy_into(tool, name, "minimized", **how)


@pytest.fixture
def serve(tmp_path):
    """serve(OPTION...) starts a server with a home of its own, or with that of `tool=`."""
    servers = []

    def start(*options, tool=None, **how):
        servers.append(Server(tool or Tool(tmp_path / f"server{len(servers)}"), *options, **how))
        return servers[-1].start()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def webhook():
    """It refuses connections until it is started."""
    receiver = Webhook()
    yield receiver
    receiver.stop()


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    # Only the slow tests have Selenium installed.
    from support.chromium import Chromium

    browser = Chromium(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.quit()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from support.firefox import Firefox

    browser = Firefox(tmp_path_factory.mktemp("firefox"))
    yield browser
    browser.quit()


@pytest.fixture(params=["chromium", "firefox"])
def browser(request, serve, tmp_path):
    """A browser that saves to `tmp_path`. Any error in its console fails the test.

    It asks for `serve` so as to leave its page before the servers stop.
    """
    browser = request.getfixturevalue(request.param)
    browser.reset(tmp_path)
    yield browser

    browser.driver.get("about:blank")
    assert browser.complaints() == []


def pytest_configure(config):
    # A shell's background job ignores SIGINT and SIGQUIT, and nohup ignores SIGHUP. The programs
    # under test would inherit that.
    if not hasattr(config, "workerinput"):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for number in signal.SIGQUIT, signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)


def needs_oclgrind(item):
    source = inspect.getsource(item.function) if hasattr(item, "function") else ""
    return item.get_closest_marker("oclgrind") or "oclgrind" in (item.name + source).lower()


def pytest_itemcollected(item):
    """Each test of the page runs in Chromium, and those marked `firefox` in Firefox too."""
    if "[firefox" in item.name and not item.get_closest_marker("firefox"):
        item.add_marker(pytest.mark.exhaustive)


def pytest_collection_modifyitems(items):
    for item in items:
        if not HAS_OCLGRIND and needs_oclgrind(item):
            item.add_marker(pytest.mark.skip(reason="Oclgrind is not installed"))
        if any(program in item.name for program in RACY):
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    skipped = f", {count('skipped')} skipped" if count("skipped") else ""
    print(f"{count('passed')} passed, {count('failed', 'error')} failed{skipped}")
