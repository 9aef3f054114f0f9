"""`health` follows a disk that really fills up, and a damaged database."""
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from support.service import made_up_report, wait_for

ON_A_SMALL_DISK = 'mount -t tmpfs -o size=12m none "$0" && cp -a "$0.seed/." "$0" && exec "$@"'


@pytest.fixture
def server(serve):
    """Its `filler` is a file on its home's disk."""
    server = serve()
    if server.tool.execute("unshare", "-rm", "true").returncode:
        pytest.skip("user namespaces are forbidden here")
    server.stop()

    home = server.tool.home
    home.rename(f"{home}.seed")
    home.mkdir()
    server.start(launcher=["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, home])
    server.filler = Path(f"/proc/{server.process.pid}/root{home}/filler")
    return server


def fill(server, spare=0):
    with suppress(OSError), open(server.filler, "wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
    os.truncate(server.filler, server.filler.stat().st_size - spare)


def health(server):
    return server.request("GET", "health", token=None).status


def test_it_needs_no_submission_to_fail_or_to_recover(server):
    assert health(server) == 200
    fill(server)
    assert health(server) == 503
    server.send(made_up_report(data=os.urandom(100_000)), status=500)
    assert health(server) == health(server) == 503

    server.filler.unlink()
    wait_for(lambda: health(server) == 200)
    server.send(made_up_report(data=os.urandom(100_000)))


def test_room_for_small_reports_alone_is_not_health(server):
    large = made_up_report(data=os.urandom(3 << 20))
    fill(server, spare=2 << 20)
    server.send(large, status=500)
    server.send(made_up_report())
    assert health(server) == 503

    server.filler.unlink()
    assert health(server) == 200
    server.send(large)


def test_a_damaged_table_of_tokens_is_the_servers_failure(serve):
    server = serve()
    server.send(made_up_report())
    with closing(sqlite3.connect(server.tool.home / "crashtool.db", timeout=60)) as db:
        [version] = db.execute("PRAGMA schema_version").fetchone()
        db.executescript("PRAGMA writable_schema = ON; BEGIN;"
                         "UPDATE sqlite_master SET sql = 'CREATE TABLE' WHERE name = 'tokens';"
                         f"PRAGMA schema_version = {version + 1}; COMMIT")

    assert str(server.tool.home) not in server.send(made_up_report(), status=500)["error"]
    assert health(server) == 503
