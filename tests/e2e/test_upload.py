"""The client: consent, settings, the outbox, certificates and proxies."""
import http.server
import json
import os
import pty
import select
import shutil
import socket
import ssl
import subprocess
import threading
import time

import pytest

from support.paths import BUILD, CRASHTOOL, RECORDER, ROOT
from support.service import PATIENCE, made_up_members, make_certificate, pack, unpack, wait_for

QUICK_CRASH = "null-build-options"

SECRETIVE_PROGRAM = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <crashtool.h>
#include <string.h>

void give_up(long salary) { *(volatile long *)0 = salary; }

int main(int argc, char **argv)
{
    crashtool_start("payroll", "2.1");
    if (argc > 2) {
        crashtool_set_server(argv[1], argv[2]);
        crashtool_set_consent(CRASHTOOL_CONSENT_SOURCE);
    }

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

    char data[4096] = "SECRET-BUFFER";
    const char *source = "kernel void pay(global char *names, long rate) { /* SECRET-SOURCE */ }";
    cl_mem names = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "pay", NULL);
    clSetKernelArg(kernel, 0, sizeof names, &names);
    clSetKernelArg(kernel, 1, 8, "MYSCALAR");
    give_up(7654321987);
}
"""
SECRETS = {"SECRET-SOURCE", "SECRET-BUFFER", "MYSCALAR", "7654321987"}


@pytest.fixture
def payroll(crashes):
    def build(folder):
        subprocess.run(["cc", "-g", "-x", "c", "-", "-o", folder / "payroll", "-I",
                        ROOT / "collector" / "recorder", "-L", RECORDER.parent, "-lcrashtool",
                        f"-Wl,-rpath,{RECORDER.parent}", "-lOpenCL"],
                       input=SECRETIVE_PROGRAM, text=True, check=True)
    return crashes.once("payroll.built", build) / "payroll"


class Recorded(http.server.BaseHTTPRequestHandler):
    """Answers with the server's `script`, where None hangs up, and then as one that only counts."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((time.time(), self.path, self.headers, body))
        reply = (self.server.script.pop(0) if self.server.script else
                 (200, {}, {"id": json.loads(body)["report"]}))
        if not reply:
            return

        status, headers, answer = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_CONNECT(self):
        self.server.seen.append((time.time(), self.path, self.headers, b""))
        assert self.path == f"127.0.0.1:{self.server.tunnel_port}"
        with socket.create_connection(("127.0.0.1", self.server.tunnel_port)) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock():
    """A stand-in for a server or a proxy, which keeps what it is sent."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorded)
    server.seen, server.script = [], []
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.settings = {"CRASHTOOL_SERVER": server.url, "CRASHTOOL_CONSENT": "data"}
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    yield server
    server.shutdown()
    server.server_close()


def capture(tool, *arguments, **fields):
    """Puts a made-up report where the handler would, and gives its id."""
    members = made_up_members(*arguments, **fields)
    report = json.loads(members["report.json"])["id"]
    (tool.home / "spool").mkdir(parents=True, exist_ok=True)
    (tool.home / "spool" / f"{report}.crash").write_bytes(pack(members))
    return report


def configure(tool, text):
    path = tool.folder / "config" / "crashtool" / "crashtool.conf"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


def states(tool, *arguments, **options):
    return [row["state"] for row in tool.json("upload", *arguments, **options)]


def secrets_in(report):
    contents = b"".join(unpack(report).values())
    return {secret for secret in SECRETS if secret.encode() in contents}


def only_report(server):
    [row] = wait_for(lambda: server.get("reports")["reports"])
    return server.request("GET", f"reports/{row['id']}/exports/report", status=200).body


def test_each_level_of_consent_sends_what_the_dry_run_showed(tool, serve, payroll):
    tool.execute(payroll)
    for consent, allowed in ("stack", set()), ("source", {"SECRET-SOURCE"}), ("data", SECRETS):
        server = serve()
        settings = server.client_settings(consent)
        shown = tool.run("upload", "last", "--dry-run", "--save", consent, env=settings).stdout
        [saved] = (tool.folder / consent).iterdir()
        assert server.get("buckets")["total"] == 0
        assert {secret for secret in SECRETS if secret in shown} == allowed - {"SECRET-BUFFER"}
        assert "give_up" in shown and server.submit not in shown

        assert states(tool, "last", env=settings) == ["sent"]
        assert unpack(only_report(server)) == unpack(saved.read_bytes())
        assert secrets_in(saved.read_bytes()) == allowed
        assert server.get("buckets")["buckets"][0]["id"] == tool.json("buckets")[0]["id"]


def test_an_application_sets_the_server_and_its_user_has_the_last_word(tool, serve, payroll):
    server = serve()
    tool.execute(payroll, server.url, server.submit, env={"CRASHTOOL_CONSENT": "none"})
    tool.execute(payroll, server.url, server.submit)
    assert secrets_in(only_report(server)) == {"SECRET-SOURCE"}

    wait_for(lambda: "Upload    sent" in tool.run("show", "last").stdout)
    assert states(tool, env=server.client_settings()) == []
    assert server.get("reports")["reports"][0]["application_version"] == "2.1"
    assert server.get("buckets")["buckets"][0]["count"] == 1


def test_the_recorders_files_alone_send_a_crash(tool, serve, payroll):
    server = serve()
    prefix = tool.folder / "prefix"
    for folder in ("lib", "libexec"):
        shutil.copytree(BUILD / folder, prefix / folder)

    def crash(consent):
        return tool.execute(payroll, server.url, server.submit, env={
            "LD_PRELOAD": str(prefix / "lib/libcrashtool.so"), "CRASHTOOL_CONSENT": consent})

    crash("none")
    assert "Its file is" in crash("source").stderr
    assert secrets_in(only_report(server)) == {"SECRET-SOURCE"}
    assert not (tool.home / "crashtool.db").exists()

    wait_for(lambda: "Upload    sent" in tool.run("show", "last").stdout)
    assert states(tool, env=server.client_settings()) == []
    assert server.get("buckets")["buckets"][0]["count"] == 1


def test_without_consent_nothing_is_sent(tool, crashes, mock):
    settings = {"CRASHTOOL_SERVER": mock.url}
    tool.record(*crashes.command(QUICK_CRASH), env=settings)
    tool.run("collect", env=settings)
    assert "without consent" in tool.run("upload", env=settings, status=1).stderr
    for consent in "none", "yes":
        tool.run("upload", "last", env=settings | {"CRASHTOOL_CONSENT": consent}, status=1)
    assert mock.seen == []


def test_a_server_that_never_answers_does_not_hold_the_application(tool, crashes):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        done = tool.record(*crashes.command(QUICK_CRASH),
                           env={"CRASHTOOL_SERVER": url, "CRASHTOOL_CONSENT": "stack"})
        assert done.returncode < 0

        # The upload is still under way: no attempt has ended.
        assert f"waiting ({url})" in tool.run("show", "last").stdout
        silent.settimeout(PATIENCE)
        assert silent.accept()[0].recv(100).startswith(b"POST /api/v1/signatures")


def test_a_crash_while_offline_arrives_later_by_itself(tool, crashes, serve):
    server = serve()
    server.stop()
    tool.record(*crashes.command(QUICK_CRASH), env=server.client_settings())
    wait_for(lambda: "cannot reach" in tool.run("show", "last").stdout)

    server.start()
    only_report(server)
    assert states(tool, "last", env=server.client_settings()) == ["counted"]
    assert server.get("buckets")["buckets"][0]["count"] == 1


def test_the_user_is_told_of_a_known_fix(tool, crashes, serve):
    server = serve("--samples", 1)
    tool.record(*crashes.command(QUICK_CRASH), env=server.client_settings())
    only_report(server)
    bucket = f"buckets/{tool.json('buckets')[0]['id']}"
    server.request("PATCH", bucket, {"state": "fixed", "fixed_in": "PoCL 99.1"}, status=200)

    screen, terminal = pty.openpty()
    subprocess.run([CRASHTOOL, "run", "--", *crashes.command(QUICK_CRASH)], stderr=terminal,
                   env=tool.env | server.client_settings())
    shown = b""
    while b"is known: fixed in PoCL 99.1" not in shown:
        assert select.select([screen], [], [], PATIENCE)[0], shown
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)

    wait_for(lambda: "Known     fixed in PoCL 99.1" in tool.run("show", "last").stdout)
    assert "fixed in PoCL 99.1" in tool.run("upload", "last").stdout
    assert server.get(bucket)["count"] == 2 and len(server.get("reports")["reports"]) == 1


def test_a_server_that_hangs_up_is_tried_once_in_a_round(tool, mock):
    mock.script = [None]
    capture(tool)
    capture(tool)
    assert states(tool, env=mock.settings, status=1) == ["waiting", "waiting"]
    assert len(mock.seen) == 1
    assert states(tool) == ["counted", "counted"]


def test_retry_after_holds_for_every_report(tool, mock):
    mock.script = [(429, {"Retry-After": "3"}, {"error": "slow down"})]
    capture(tool)
    capture(tool)
    assert "slow down" in tool.run("upload", env=mock.settings, status=1).stderr

    tool.run("collect")
    wait_for(lambda: len(mock.seen) == 3)
    assert mock.seen[1][0] - mock.seen[0][0] >= 3


@pytest.mark.parametrize("status, headers, answer, state", [
    (200, {}, "<html>Welcome to the hotel</html>", "waiting"),
    (302, {"Location": "/elsewhere"}, {}, "waiting"),
    (400, {}, "a proxy's complaint", "waiting"),
    (401, {}, {"error": "revoked"}, "waiting"),
    (500, {}, {"error": "\x1b[2J"}, "waiting"),
    (400, {}, {"error": "damaged"}, "refused"),
])
def test_only_the_servers_own_word_ends_a_reports_wait(tool, mock, status, headers, answer, state):
    mock.script = [(status, headers, answer)]
    capture(tool)
    done = tool.run("upload", env=mock.settings, status=1)
    assert "\x1b" not in done.stderr and done.stderr.count("\n") == len(mock.seen) == 1
    assert states(tool) == (["counted"] if state == "waiting" else [])


def test_an_answer_that_is_too_long_is_not_taken_for_a_failed_connection(tool, mock):
    mock.script = [(200, {}, "x" * 70_000)]
    capture(tool)
    assert "longer than 65536 bytes" in tool.run("upload", env=mock.settings, status=1).stderr


def test_a_report_that_is_too_large_goes_without_its_data(tool, serve):
    server = serve("--max-unpacked", "1M")
    (tool.folder / "large.crash").write_bytes(pack(made_up_members(data=os.urandom(2 << 20))))
    tool.run("import", "large.crash")

    assert states(tool, env=server.client_settings()) == []
    assert states(tool, "last", env=server.client_settings()) == ["sent"]
    assert server.get("reports/last")["content"] == "stack"


def test_the_outbox_is_bounded(tool, mock):
    mock.script = [(503, {"Retry-After": "3600"}, {})]
    reports = [capture(tool) for _ in range(103)]
    tool.run("upload", *reports, env=mock.settings, status=1)
    tool.run("rm", reports[0])

    assert 99 <= len(states(tool, status=1)) <= 100
    assert len(tool.json("list")) == 102 and len(mock.seen) == 1


def test_consent_that_is_withdrawn_stops_what_waits(tool, mock):
    mock.script = [(503, {"Retry-After": "1"}, {})]
    capture(tool)
    tool.run("upload", env=mock.settings, status=1)

    configure(tool, "consent = none")
    tool.run("upload", status=1)
    time.sleep(2)
    tool.run("collect")
    assert len(mock.seen) == 1

    configure(tool, "consent = stack")
    tool.run("collect")
    wait_for(lambda: len(mock.seen) == 2)
    assert json.loads(mock.seen[1][3])["content"] == "stack"


def test_a_token_goes_only_to_its_own_server(tool, mock):
    configure(tool, f"server = {mock.url}/own\ntoken = ct_own\nconsent = stack\n")
    capture(tool)
    tool.run("upload", "--server", f"{mock.url}/other")
    tool.run("upload", "last")
    assert [(path, headers["Authorization"]) for _, path, headers, _ in mock.seen] == [
        ("/other/api/v1/signatures", None), ("/own/api/v1/signatures", "Bearer ct_own")]


@pytest.mark.parametrize("text", [
    "[upload]\nserver=URL\nconsent=source\n",
    "\ufeff# ours\r\n\r\n  Server = \"URL/\"  \r\nCONSENT = Source  # for now\r\n",
    "consent=none\nserver='URL'\nconsent=\u00a0source",
])
def test_the_configuration_file_as_people_write_it(tool, mock, text):
    configure(tool, text.replace("URL", mock.url))
    capture(tool)
    [preview] = tool.json("upload", "--dry-run")
    assert (preview["server"], preview["consent"]) == (mock.url, "source")
    assert tool.json("upload", "-n", env={"CRASHTOOL_CONSENT": "stack"})[0]["consent"] == "stack"


def test_a_configuration_file_is_read_by_its_byte_order_mark(tool, mock):
    configure(tool, f"server = {mock.url}\nconsent = source\n".encode("utf-16"))
    capture(tool)
    assert tool.json("upload", "--dry-run")[0]["consent"] == "source"


@pytest.mark.parametrize("text, complaint", [
    ("consnet = none", "'consnet' is not"),
    ("consent = all", "'all' is not none, stack"),
    ("server = file:///report", "no URL"),
    ("token = two words", "token has a blank"),
    ("[uplaod]\nconsent = none", "[uplaod]"),
    ("consent: none", "consent: none"),
    ("consent = none".encode("utf-16-le"), "UTF-8"),
])
def test_a_faulty_configuration_file_sends_nothing(tool, mock, text, complaint):
    configure(tool, text)
    capture(tool)
    problem = tool.run("upload", env=mock.settings, status=1).stderr
    assert "crashtool.conf" in problem and complaint in problem and mock.seen == []


@pytest.fixture
def secure(serve, tmp_path):
    certificate, key = make_certificate(tmp_path)
    server = serve("--tls-cert", certificate, "--tls-key", key,
                   tls=ssl.create_default_context(cafile=certificate))
    server.trust = {"CRASHTOOL_CA_FILE": str(certificate)}
    return server


def test_certificates_are_verified(tool, serve, secure):
    capture(tool)
    assert "certificate" in tool.run("upload", env=secure.client_settings(), status=1).stderr

    certificate, key = make_certificate(tool.folder, "127.0.0.2")
    misnamed = serve("--tls-cert", certificate, "--tls-key", key)
    settings = misnamed.client_settings() | {"CRASHTOOL_CA_FILE": str(certificate)}
    assert "subject name" in tool.run("upload", env=settings, status=1).stderr

    assert secure.get("buckets")["total"] == 0
    assert states(tool, env=secure.client_settings() | secure.trust) == ["sent"]


@pytest.mark.parametrize("variable", ["https_proxy", "CRASHTOOL_PROXY"])
def test_https_goes_through_a_proxy(tool, secure, mock, variable):
    mock.tunnel_port = secure.port
    capture(tool)
    assert states(tool, env=secure.client_settings() | secure.trust | {variable: mock.url}) == [
        "sent"]
    assert [headers["Authorization"] for _, _, headers, _ in mock.seen] == [None]
