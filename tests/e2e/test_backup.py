"""A backup of a server under load, and its restoring."""
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support import load
from support.drivers import SYSTEM_POCL
from support.paths import CRASHTOOL, FIXTURES
from support.service import made_up_report

CLIENTS = 4


def back_up_under_load(server, folder):
    """The ids of the reports that were acknowledged before it began, and how many came after."""
    acknowledged, before, backup = [], None, None
    uploads = (load.post("reports", server.submit, made_up_report(data=os.urandom(20_000)))
               for _ in itertools.takewhile(lambda _: not backup or backup.poll() is None,
                                            itertools.count()))
    for reply in load.replies(server.port, uploads, CLIENTS):
        assert reply.startswith(b"HTTP/1.1 201"), reply
        acknowledged.append(json.loads(reply.split(b"\r\n")[-1])["id"])
        if len(acknowledged) == 100:
            before = list(acknowledged)
            backup = subprocess.Popen([CRASHTOOL, "backup", folder], env=server.tool.env)

    assert backup.wait() == 0
    return before, len(acknowledged) - len(before)


def test_a_restored_server_serves_all_that_was_acknowledged(serve, tmp_path):
    server = serve()
    tool, backup = server.tool, tmp_path / "backup"
    tool.run("devices", "add", "mine", "--icd", SYSTEM_POCL)
    first = server.send(made_up_report("other", data=b"kept"))
    server.request("PATCH", f"buckets/{first['bucket']}", {"note": "mine"}, status=200)
    file = server.request("GET", f"reports/{first['id']}/exports/report", status=200).body

    before, meanwhile = back_up_under_load(server, backup)
    assert meanwhile > 0
    assert sorted(path.name for path in backup.iterdir()) == ["crashtool.db", "devices"]
    assert not any(path.stat().st_mode & 0o077 for path in [backup, *backup.rglob("*")])
    assert f"CRASHTOOL_HOME: {tool.home} is not empty" in tool.run(
        "restore", backup, status=1).stderr

    server.stop()
    shutil.rmtree(tool.home)
    tool.run("restore", backup)
    server.start()

    for report in before:
        assert server.get(f"reports/{report}")["id"] == report
    assert server.request("GET", f"reports/{first['id']}/exports/report").body == file
    assert server.get(f"buckets/{first['bucket']}")["note"] == "mine"
    assert sum(bucket["count"] for bucket in tool.json("buckets")) == len(tool.json("list"))
    assert {"name": "mine"} in server.get("devices")["devices"]
    server.send(made_up_report())


def test_it_takes_the_spool_and_a_write_ahead_log_and_migrates_nothing(tool):
    tool.execute("tar", "--zstd", "--no-same-owner", "-xf", FIXTURES / "schema-2/home.tar.zst",
                 status=0)
    (tool.home / "spool").mkdir(exist_ok=True)
    (tool.home / "spool/waiting.crash").write_bytes(made_up_report(id="0123456789ab"))
    with closing(sqlite3.connect(tool.home / "crashtool.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; UPDATE buckets SET note = 'in the log'")
        tool.run("backup", "copy")
        assert db.execute("PRAGMA user_version").fetchone() == (2,)

    assert [path.name for path in tool.folder.glob("copy/crashtool*")] == ["crashtool.db"]
    shutil.rmtree(tool.home)
    tool.run("restore", "copy")
    assert tool.json("show", "last")["id"] == "0123456789ab"
    assert "in the log" in {bucket["note"] for bucket in tool.json("buckets")}


@pytest.mark.parametrize("damage, complaint", [
    (lambda data: data[:len(data) // 2], "damaged"),
    (lambda data: data[:-8192] + bytes(8192), "damaged"),
    (lambda data: data[:60] + b"\0\0\1\0" + data[64:], "newer crashtool"),
    (lambda data: b"", "is empty"),
    (None, "no whole backup"),
], ids=["cut short", "zeroed", "newer", "empty", "unfinished"])
def test_a_bad_backup_is_refused_and_leaves_no_home(tool, damage, complaint):
    tool.run("token", "add", "admin")
    (tool.home / "recent-crashes").touch()
    tool.run("backup", "copy")
    shutil.rmtree(tool.home)

    database = tool.folder / "copy/crashtool.db"
    if damage:
        database.write_bytes(damage(database.read_bytes()))
    else:
        database.unlink()
    assert complaint in tool.run("restore", "copy", status=1).stderr
    assert not tool.home.exists()


def test_a_backup_overwrites_nothing(tool):
    assert "no home" in tool.run("backup", "copy", status=1).stderr
    tool.run("token", "add", "admin")
    tool.run("backup", "copy")
    assert "not empty" in tool.run("backup", "copy", status=1).stderr
    assert "inside" in tool.run("backup", tool.home / "copy", status=1).stderr
    assert (tool.folder / "copy/crashtool.db").exists() and not (tool.home / "copy").exists()
