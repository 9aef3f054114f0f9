"""The server on loopback: submissions a second, pages in a large database, and memory."""
import hashlib
import json
import os
import re
import secrets
import sqlite3
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support import load
from support.crashes import Crashes
from support.service import Server, add_data, made_up_members, pack, unpack
from support.tool import Tool

PROGRAM = "index-from-earlier-kernel"
CLIENTS = 64
ROUNDS = 3
REPORT_SIZE = 20_000
REPORTS = 3_000
DUPLICATES = 20_000
REPORTS_IN_A_BUCKET = 100
VIEWS = 200
MIB = 1 << 20


def show(measure, value):
    print(f"{measure:<58} {value}", flush=True)


@contextmanager
def running_server(folder):
    with tempfile.TemporaryDirectory(dir=folder) as home:
        server = Server(Tool(Path(home)), "--max-size", "2G", "--max-unpacked", "2G")
        try:
            yield server.start()
        finally:
            server.stop()


class Sample:
    """A real crash, and copies of it that share nothing but their sources."""

    def __init__(self, folder):
        tool = Crashes(folder / "crashes").copy_into(Tool(folder / "client"), PROGRAM, "captured")
        settings = {"CRASHTOOL_SERVER": "http://127.0.0.1", "CRASHTOOL_CONSENT": "source"}
        [preview] = tool.json("upload", "--dry-run", "--save", "sent", env=settings)
        self.sighting = preview["signature"]
        self.file = (tool.folder / "sent" / f"{preview['id']}.crash").read_bytes()
        self.members = unpack(self.file)

    def report(self):
        members = dict(self.members)
        members["report.json"] = members["report.json"].replace(self.sighting["report"].encode(),
                                                                secrets.token_hex(6).encode())
        add_data(members, os.urandom(REPORT_SIZE - len(self.file)))
        return pack(members)

    def duplicate(self):
        return json.dumps(self.sighting | {"report": secrets.token_hex(6)}).encode()


def rate_of_server(server, route, bodies, expected):
    requests = [load.post(route, server.submit, body) for body in bodies]
    start = time.perf_counter()
    good = sum(expected in reply for reply in load.replies(server.port, requests, CLIENTS))
    assert good == len(requests)
    return good / (time.perf_counter() - start)


def rate_of_plain_sqlite(path, reports):
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (data)")
    start = time.perf_counter()
    for report in reports:
        db.execute("INSERT INTO t VALUES (?)", (report,))
    seconds = time.perf_counter() - start
    db.close()
    return len(reports) / seconds


def measure_submissions(folder, sample):
    reports = [sample.report() for _ in range(REPORTS)]
    duplicates = [sample.duplicate() for _ in range(DUPLICATES)]
    rounds = []
    for _ in range(ROUNDS):
        with running_server(folder) as server:
            rounds.append((rate_of_plain_sqlite(server.tool.folder / "plain.db", reports),
                           rate_of_server(server, "reports", reports, b"201 Created"),
                           rate_of_server(server, "signatures", duplicates, b'_report":false')))

    plain, whole, counted = map(statistics.median, zip(*rounds))
    unpacked = sum(map(len, unpack(reports[0]).values()))
    show(f"reports a second ({len(reports[0]):,} bytes, {unpacked:,} unpacked)", f"{whole:,.0f}")
    show("the same bytes in plain SQLite, a second", f"{plain:,.0f}")
    show("server / plain SQLite", f"{whole / plain:.2f}")
    show("counted duplicates a second", f"{counted:,.0f}")


def fill(server, sample, count):
    """Copies one report's row, over 30 days: half into its own bucket, half into new ones."""
    bucket = server.send(sample.file)["bucket"]
    buckets = count // 2 // REPORTS_IN_A_BUCKET
    server.stop()

    db = sqlite3.connect(server.tool.home / "crashtool.db")
    db.executescript(f"""
        PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
        CREATE TEMP TABLE copies AS
            WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
            SELECT i, unixepoch() - abs(random()) % (30 * 86400) AS at,
                   iif(i % 2, '{bucket}', format('%012x', i / 2 % {buckets})) AS target FROM n;
        INSERT INTO reports (number, id, bucket, time, kind, title, application, driver,
                             driver_version, origin, trusted, worth, json, trace, received)
            SELECT i, format('%012x', i * 2654435761 % 281474976710597), target, at, kind, title,
                   application, driver, driver_version, origin, 0, worth, json, trace, at
            FROM copies, reports WHERE number = 1;
        INSERT INTO buckets (id, key, hint, signature_version, title, kind, count, first_seen,
                             last_seen, report, queued_report)
            SELECT bucket, bucket, bucket, 1, title, kind, count(*), min(time), max(time), id, id
            FROM reports GROUP BY bucket ON CONFLICT DO UPDATE SET count = excluded.count;
        REPLACE INTO bucket_days SELECT bucket, time / 86400, count(*) FROM reports GROUP BY 1, 2;
    """)
    db.close()
    server.start()
    return bucket


def page_seconds(server, connection, paths):
    start = time.perf_counter()
    for path in paths:
        connection.request("GET", f"/api/v1/{path}", None,
                           {"Authorization": f"Bearer {server.admin}"})
        response = connection.getresponse()
        assert response.read() and response.status == 200
    return time.perf_counter() - start


def measure_pages(folder, sample):
    with running_server(folder) as small, running_server(folder) as large:
        fill(small, sample, 10_000)
        bucket = fill(large, sample, 1_000_000)
        servers = [(server, server.connect()) for server in (small, large)]
        pages = {
            "bucket list": ["buckets?state=open"],
            "bucket page": [f"buckets/{bucket}", f"reports/{bucket}", f"reports?bucket={bucket}",
                            f"jobs?bucket={bucket}"],
        }
        for name, paths in pages.items():
            times = [[page_seconds(*server, paths) for server in servers] for _ in range(VIEWS)]
            few, many = map(statistics.median, zip(*times))
            show(f"{name}: 10,000 reports, 1,000,000, ratio",
                 f"{few * 1000:.2f} ms, {many * 1000:.2f} ms, {many / few:.2f}")


def write_large_report(path, size):
    data = path.with_suffix(".data")
    digest = hashlib.sha256()
    with open(data, "wb") as out:
        for _ in range(size // MIB):
            digest.update(piece := os.urandom(MIB))
            out.write(piece)

    with subprocess.Popen(["zstd", "-1qfo", path], stdin=subprocess.PIPE) as zstd:
        with tarfile.open(fileobj=zstd.stdin, mode="w|", copybufsize=MIB, bufsize=MIB) as tar:
            tar.add(data, f"blobs/{digest.hexdigest()}")
            for name, contents in made_up_members().items():
                data.write_bytes(contents)
                tar.add(data, name)


def measure_memory(folder, _):
    path = folder / "large.crash"
    for size in 16 * MIB, 1024 * MIB:
        write_large_report(path, size)
        with running_server(folder) as server, open(path, "rb") as report:
            server.request("POST", "reports", report, "submit",
                           {"Content-Length": str(path.stat().st_size)}, status=201)
            status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
        show(f"peak memory while storing an upload of {size // MIB:,} MiB", f"{peak:.0f} MiB")


def main():
    parts = {"submissions": measure_submissions, "pages": measure_pages, "memory": measure_memory}
    # Not the temporary folder, which may be memory and so never wait for a disk.
    with tempfile.TemporaryDirectory(dir=os.environ.get("CRASHTOOL_BUILD", "build")) as name:
        folder = Path(name).resolve()
        sample = Sample(folder)
        for part in sys.argv[1:] or parts:
            parts[part](folder, sample)


main()
