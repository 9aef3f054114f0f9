"""A token and a report travel unencrypted on loopback alone, unless the user allows more."""
import pytest

from support.paths import CRASHTOOL
from test_upload import capture, configure, mock, states  # noqa: F401

ELSEWHERE = "http://crashes.invalid"


def upload_with_no_network(tool, *arguments, **settings):
    """Even a client that failed to refuse could reach nothing from here."""
    return tool.execute("bwrap", "--dev-bind", "/", "/", "--unshare-net", CRASHTOOL, "upload",
                        *arguments, env={"CRASHTOOL_CONSENT": "stack", **settings}, status=1).stderr


@pytest.mark.parametrize("server", [
    ELSEWHERE, "http://192.0.2.1:8470", "http://[2001:db8::1]", "http://localhost.invalid",
    "http://127.0.0.1.invalid", "http://127.0.0.1@crashes.invalid",
    "http://localhost:80@crashes.invalid/127.0.0.1",
])
def test_http_to_another_machine_is_refused(tool, server):
    capture(tool)
    problem = upload_with_no_network(tool, "--server", server)
    assert "unencrypted" in problem and "CRASHTOOL_ALLOW_HTTP=yes" in problem


@pytest.mark.parametrize("host", ["localhost", "127.0.0.2", "[::1]"])
def test_loopback_is_tried(tool, host):
    capture(tool)
    assert "cannot reach" in upload_with_no_network(tool, "--server", f"http://{host}:8470")


def test_only_a_plain_yes_for_that_server_allows_it(tool):
    capture(tool)
    assert "not yes or no" in upload_with_no_network(tool, CRASHTOOL_ALLOW_HTTP="0")

    configure(tool, "server = http://lab.invalid\nallow_http = yes\n")
    assert "unencrypted" in upload_with_no_network(tool, "--server", ELSEWHERE)
    assert "unencrypted" in upload_with_no_network(tool, CRASHTOOL_ALLOW_HTTP="no")
    assert "cannot reach" in upload_with_no_network(tool)


def test_a_refused_report_waits_and_goes_once_it_is_allowed(tool, mock):  # noqa: F811
    capture(tool)
    upload_with_no_network(tool, CRASHTOOL_SERVER=ELSEWHERE)

    allowed = {"CRASHTOOL_ALLOW_HTTP": "yes", "CRASHTOOL_PROXY": mock.url, "no_proxy": "",
               "NO_PROXY": ""}
    assert states(tool, env=allowed) == ["counted"]
    assert [path for _, path, _, _ in mock.seen] == [f"{ELSEWHERE}/api/v1/signatures"]


@pytest.mark.parametrize("variable", ["http_proxy", "all_proxy", "CRASHTOOL_PROXY"])
def test_http_to_loopback_passes_no_proxy(tool, serve, mock, variable):  # noqa: F811
    capture(tool)
    settings = serve().client_settings() | {variable: mock.url, "no_proxy": "", "NO_PROXY": ""}
    assert states(tool, env=settings) == ["sent"]
    assert mock.seen == []


def test_a_redirect_is_not_followed(tool, mock):  # noqa: F811
    mock.script = [(307, {"Location": f"{mock.url}/moved"}, {})]
    capture(tool)
    assert states(tool, env=mock.settings, status=1) == ["waiting"]
    assert len(mock.seen) == 1
