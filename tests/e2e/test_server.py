"""The server itself: starting, tokens, browsers, limits, durability and stopping."""
import io
import os
import re
import resource
import select
import signal
import socket
import sqlite3
import ssl
import subprocess
import tarfile
import time

import pytest

from support.paths import CRASHTOOL, ROOT
from support.service import (compress, made_up_members, made_up_report, made_up_sighting,
                             make_certificate, pack, unpack, wait_for)

ROUTES = re.findall(r'^ROUTE\((\w+), +"(\S+)", +(\w+),',
                    (ROOT / "server" / "routes.def").read_text(), re.MULTILINE)
FROM_PAGE = {"X-Requested-With": "crashtool"}


def sign_in(server, token):
    reply = server.request("POST", "session", {"token": token}, None, FROM_PAGE, status=204)
    return {"Cookie": reply.headers["Set-Cookie"].split(";")[0]}


def begin_upload(server, size, *headers):
    """A socket on which the headers of an upload have been sent."""
    client = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    lines = ["POST /api/v1/reports HTTP/1.1", "Host: test", f"Content-Length: {size}",
             f"Authorization: Bearer {server.submit}", *headers, "", ""]
    client.sendall("\r\n".join(lines).encode())
    return client


def test_it_says_where_it_listens_and_how_to_sign_in(serve):
    server = serve()
    assert "crashtool token add admin" in server.greeting
    assert server.request("GET", "health", token=None).json["status"] == "ok"
    assert "(127.0.0.1:8470)" in server.tool.run("help", "serve").stdout

    link = re.search(r"/#token=(\w+)", server.greeting)[1]
    server.request("GET", "buckets", token=link, status=403)
    server.request("GET", "buckets", token=None, headers=sign_in(server, link), status=200)
    server.request("POST", "session", {"token": link}, None, FROM_PAGE, status=401)


@pytest.mark.parametrize("options, complaint", [
    (["--listen", "nonsense"], "not an address"),
    (["--listen", "127.0.0.1:70000"], "not an address"),
    (["--max-size", "much"], "--max-size: 'much' is not a size"),
    (["--samples", "0"], "above 0"),
    (["--tls-key", "key.pem"], "needs both"),
    (["--tls-key", "/dev/null", "--tls-cert", "/dev/null"], "not a certificate"),
])
def test_a_wrong_option_gets_one_line(tool, options, complaint):
    done = tool.run("serve", "--listen", "127.0.0.1:0", "--jobs", "0", *options, status=None)
    assert done.returncode and complaint in done.stderr and done.stderr.count("\n") == 1


def test_a_home_or_a_port_in_use_is_refused(serve, tool):
    first = serve()
    assert "another server" in first.tool.run("serve", "--listen", ":0", status=1).stderr
    assert "--listen" in tool.run("serve", "--listen", f":{first.port}", status=1).stderr


def test_every_route_is_documented():
    manual = (ROOT / "docs/reference/api.md").read_text()
    documented = re.findall(r"^\| ([A-Z]+) \| `(\S+)` \|", manual, re.MULTILINE)
    assert ({(method, re.sub("[A-Z]+", "*", path)) for method, path in documented} ==
            {(method, path) for method, path, _ in ROUTES})


def test_a_submit_token_can_only_submit(serve):
    server = serve()
    for method, path, access in ROUTES:
        if access != "ANYONE":
            path = path.replace("*", "1")
            server.request(method, path, token=None, status=401)
            server.request(method, path, token="ct_admin_0", status=401)
            server.request(method, path, token="submit",
                           status=400 if access == "SUBMITTER" else 403)
    server.request("POST", "session", {"token": server.submit}, None, FROM_PAGE, status=403)


def test_tokens_are_stored_hashed_and_can_be_revoked(serve):
    server = serve()
    made = server.tool.json("token", "add", "admin", "--name", "laptop")
    cookie = sign_in(server, made["token"])

    stored = b"".join(path.read_bytes() for path in server.tool.home.glob("crashtool.db*"))
    for secret in made["token"], server.submit, cookie["Cookie"]:
        assert secret[-32:].encode() not in stored
    assert re.search(f"{made['id']} +admin .* laptop", server.tool.run("token", "list").stdout)

    server.tool.run("token", "revoke", made["id"])
    server.request("GET", "buckets", token=made["token"], status=401)
    server.request("GET", "buckets", token=None, headers=cookie, status=401)
    server.send(made_up_report())
    server.tool.run("token", "revoke", server.submit)
    server.send(made_up_report(), status=401)
    server.request("POST", "signatures", made_up_sighting(), "submit", status=401)
    assert server.get("buckets")["buckets"][0]["count"] == 1
    assert "no such token" in server.tool.run("token", "revoke", made["id"], status=1).stderr


def test_another_site_cannot_use_the_cookie(serve):
    server = serve()
    path = f"buckets/{server.send(made_up_report())['bucket']}"
    cookie = sign_in(server, server.admin)

    def change(status, headers):
        server.request("PATCH", path, {"note": str(status)}, None, cookie | headers, status)

    change(200, FROM_PAGE | {"Origin": server.url})
    change(200, FROM_PAGE | {"Sec-Fetch-Site": "same-origin"})
    change(403, {})
    change(403, FROM_PAGE | {"Origin": "http://127.0.0.1:1"})
    change(403, FROM_PAGE | {"Origin": "null"})
    change(403, FROM_PAGE | {"Sec-Fetch-Site": "same-site"})
    assert server.get(path)["note"] == "200"
    server.request("POST", "session", {"token": server.admin}, None, status=403)

    server.request("DELETE", "session", None, None, cookie | FROM_PAGE, status=204)
    change(401, FROM_PAGE)


def test_replies_carry_a_strict_policy(serve):
    server = serve()
    for path in "/", "/missing.js", "health", "buckets":
        headers = server.request("GET", path, token=None).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"

    server.request("GET", "/../Makefile.am", status=404)
    server.request("GET", "/api/v2/buckets", status=404)
    assert server.request("PUT", "buckets/1", status=405).headers["Allow"] == "GET, PATCH"


def test_tls_directly_or_behind_a_proxy(serve, tmp_path):
    certificate, key = make_certificate(tmp_path)
    direct = serve("--tls-cert", certificate, "--tls-key", key,
                   tls=ssl.create_default_context(cafile=certificate))
    assert direct.url.startswith("https://")

    proxied = serve("--behind-proxy")
    assert "#token" not in proxied.greeting
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "crashes.example",
                 "Origin": "https://crashes.example"}

    for server, headers in (direct, FROM_PAGE), (proxied, FROM_PAGE | forwarded):
        reply = server.request("POST", "session", {"token": server.admin}, None, headers, 204)
        assert "HttpOnly; SameSite=Strict; Secure" in reply.headers["Set-Cookie"]


def test_the_public_url_is_checked_and_a_stale_cookie_does_no_harm(serve):
    server = serve()
    assert "--public-url must" in server.tool.run("serve", "--public-url", "x/y", status=1).stderr

    cookie = sign_in(server, server.admin)["Cookie"]
    both = {"Cookie": f"{cookie.split('=')[0]}=stale; {cookie}"}
    server.request("GET", "buckets", token=None, headers=both, status=200)


def test_a_report_comes_back_as_it_was_sent(serve):
    server = serve()
    data = os.urandom(1500_000) + bytes(1500_000)
    members = made_up_members(data=data)
    receipt = server.send(pack(members))
    assert server.send(pack(members), status=200) == receipt
    assert server.get(f"buckets/{receipt['bucket']}")["count"] == 1

    exported = server.request("GET", f"reports/{receipt['id']}/exports/report", status=200)
    assert data in unpack(exported.body).values()
    with sqlite3.connect(server.tool.home / "crashtool.db") as db:
        assert db.execute("SELECT trusted FROM reports").fetchall() == [(0,)]


def test_a_small_repeat_is_stored_as_one_file_and_comes_back_whole(serve):
    server = serve()
    first = server.send(made_up_report(data=b"first"))
    data = os.urandom(5000)
    repeat = made_up_report(data=data)
    receipt = server.send(repeat)
    assert receipt["bucket"] == first["bucket"]
    assert server.send(repeat, status=200) == receipt
    for body in repeat[:-100], pack(made_up_members() | {"blobs/" + "0" * 64: b"x"}):
        assert "damaged" in server.send(body, status=400)["error"]
    server.send(made_up_report(data=bytes(1 << 20)))

    exported = server.request("GET", f"reports/{receipt['id']}/exports/report", status=200)
    assert data in unpack(exported.body).values()
    with sqlite3.connect(server.tool.home / "crashtool.db") as db:
        assert db.execute("SELECT data FROM report_files").fetchall() == [(repeat,)]
        server.tool.run("rm", receipt["id"])
        assert db.execute("SELECT data FROM report_files").fetchall() == []


def test_damaged_submissions_are_refused_and_leave_nothing(serve):
    server = serve()
    whole = made_up_report(data=os.urandom(5000))
    for body in (b"", b"text", whole[:len(whole) // 2], compress(whole),
                 made_up_report(id="../x"),
                 pack(made_up_members() | {"trace.jsonl": b"[\n"}),
                 pack(made_up_members() | {"blobs/" + "0" * 64: b"x"})):
        assert "damaged" in server.send(body, status=400)["error"]
    assert "upgrade" in server.send(made_up_report(format=99), status=422)["error"]

    for body in "[]", "{", {}, made_up_sighting(time="now"), made_up_sighting(report="x"):
        server.request("POST", "signatures", body, status=400)
    assert server.get("buckets")["total"] == 0


def test_limits_on_size(serve):
    server = serve("--max-size", "100K", "--max-unpacked", "1M")
    large = made_up_report(data=os.urandom(200_000))
    assert "limit of 100.0" in server.send(large, status=413)["error"]
    assert "limit of 100.0" in server.send(iter([large]), status=413)["error"]
    assert "unpacks to more" in server.send(made_up_report(data=bytes(5 << 20)), 413)["error"]

    with begin_upload(server, 1 << 30) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 413")
    server.send(iter([made_up_report(data=bytes(500_000))]))


def test_an_archive_s_extended_headers_count_as_unpacked(serve):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.PAX_FORMAT) as tar:
        for name, data in made_up_members().items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            member.pax_headers = {"comment": "x" * 60_000}
            tar.addfile(member, io.BytesIO(data))

    server = serve("--max-unpacked", "100K")
    assert "unpacks to more" in server.send(compress(archive.getvalue()), status=413)["error"]


def test_the_rate_limit_is_for_each_client(serve):
    def submit(server, forwarded):
        return server.request("POST", "reports", made_up_report(), "submit",
                              {"X-Forwarded-For": forwarded})

    direct = serve("--rate", 1)
    assert submit(direct, "192.0.2.1").status == 201
    refused = submit(direct, "192.0.2.2")
    assert refused.status == 429 and 0 < int(refused.headers["Retry-After"]) <= 60
    assert direct.get("buckets")["buckets"][0]["count"] == 1

    proxied = serve("--rate", 1, "--behind-proxy")
    clients = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1", "2001:db8::1", "2001:db8::2"]
    assert [submit(proxied, client).status for client in clients] == [201, 201, 429, 201, 429]


def test_idle_connections_are_closed(serve):
    server = serve("--idle-timeout", 1)
    with socket.create_connection(("127.0.0.1", server.port), timeout=25) as silent:
        with begin_upload(server, 100) as stalled:
            assert silent.recv(1) == b"" and stalled.recv(1) == b""


def test_a_client_that_dribbles_is_cut_off(serve):
    def has_ended(client):
        try:
            client.send(b"x")
        except ConnectionError:
            return True
        return bool(select.select([client], [], [], 0)[0])

    server = serve("--idle-timeout", 1)
    with socket.create_connection(("127.0.0.1", server.port)) as in_headers:
        in_headers.sendall(b"GET /api/v1/health HTTP/1.1\r\nX-Endless: ")
        with begin_upload(server, 100_000) as in_body:
            wait_for(lambda: all([has_ended(in_headers), has_ended(in_body)]), seconds=60)
    server.send(made_up_report())


@pytest.mark.slow
def test_a_slow_but_steady_upload_outlasts_the_idle_timeout(serve):
    server = serve("--idle-timeout", 2)
    report = made_up_report(data=os.urandom(40_000))
    with begin_upload(server, len(report)) as client:
        for start in range(0, len(report), 1000):
            client.sendall(report[start:start + 1000])
            time.sleep(0.1)
        assert client.recv(100).startswith(b"HTTP/1.1 201")


def test_too_many_connections_are_told_to_come_back(serve):
    server = serve("--max-connections", 2)
    held = [server.connect(), server.connect()]
    for connection in held:
        connection.request("GET", "/api/v1/health")
        connection.getresponse().read()

    assert server.request("GET", "health", status=503).headers["Retry-After"]
    for connection in held:
        connection.close()
    wait_for(lambda: server.request("GET", "health").status == 200)


def test_a_report_that_cannot_be_stored_is_not_acknowledged(serve):
    server = serve()
    server.stop()
    server.start(preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))

    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    report = made_up_report(data=os.urandom(100_000))
    limit_files(50_000)
    assert str(server.tool.home) not in server.send(report, status=500)["error"]
    server.request("GET", "health", status=503)
    assert "crashtool.db" in server.log.read_text()

    limit_files(resource.RLIM_INFINITY)
    server.request("GET", "health", status=200)
    server.send(report, status=201)


def test_stopping_lets_an_upload_finish(serve):
    server = serve()
    report = made_up_report()
    with begin_upload(server, len(report), "Expect: 100-continue") as client:
        assert client.recv(100).startswith(b"HTTP/1.1 100")
        server.process.terminate()
        time.sleep(0.2)
        client.sendall(report)
        assert client.recv(100).startswith(b"HTTP/1.1 201")

    assert server.stop() == 0
    assert len(server.tool.json("list")) == 1


def test_the_systemd_unit_is_valid(tmp_path):
    unit = tmp_path / "crashtool.service"
    text = (ROOT / "packaging" / unit.name).read_text()
    unit.write_text(text.replace("/usr/bin/crashtool", str(CRASHTOOL)))
    try:
        done = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], text=True,
                              capture_output=True)
    except FileNotFoundError:
        pytest.skip("systemd is not installed")
    assert unit.name not in done.stderr
