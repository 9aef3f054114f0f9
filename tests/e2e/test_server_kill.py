"""No acknowledged report is lost, however the server ends."""
import json
import os
import random
import signal
import sqlite3

import pytest

from support import load
from support.service import made_up_report, made_up_sighting

CLIENTS = 16


def submissions(server):
    while True:
        yield load.post("reports", server.submit, made_up_report(data=os.urandom(20_000)))
        yield load.post("signatures", server.submit, json.dumps(made_up_sighting()).encode())


def kill_under_load(server, after):
    """The receipts that arrived, before the kill and after it."""
    receipts = []
    for reply in load.replies(server.port, submissions(server), CLIENTS):
        assert reply.startswith(b"HTTP/1.1 20"), reply
        receipts.append((reply.startswith(b"HTTP/1.1 201"), json.loads(reply.split(b"\r\n")[-1])))
        if len(receipts) == after:
            server.stop(signal.SIGKILL)
    return receipts


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_sigkill_under_load_loses_no_acknowledged_report(serve, kills):
    server = serve("--samples", 1)
    server.send(made_up_report())
    chance = random.Random(kills)
    receipts = []
    for _ in range(kills):
        receipts += kill_under_load(server, after=chance.randrange(CLIENTS, 200))
        server.start()

    with sqlite3.connect(server.tool.home / "crashtool.db") as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        stored = {row[0] for row in db.execute("SELECT id FROM reports")}
        counted = {row[0] for row in db.execute("SELECT report FROM counted")}

    reports = {receipt["id"] for is_report, receipt in receipts if is_report}
    assert reports and reports <= stored
    assert {receipt["id"] for is_report, receipt in receipts if not is_report} <= counted
    assert server.get("buckets")["buckets"][0]["count"] == len(stored) + len(counted)
    for report in stored:
        assert server.get(f"reports/{report}")["id"] == report
