"""One home for many hosts.

A host here has a name, process ids and a FUSE mount of its own. As over NFS, the mounts share no
memory and no lock on a folder; locks on files reach the one file system behind them.
"""
import fcntl
import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.cuda import ON_PTX, PROGRAMS
from support.faults import endings
from support.paths import CRASHTOOL
from support.service import made_up_report

HOSTS = 8
MOUNT = ["bindfs", "--multithreaded", "--enable-lock-forwarding", "--no-allow-other",
         "-o", "direct_io,attr_timeout=0"]

# Both builds have begun before the first goes on, and that is done before the second does.
COMPILER_IN_TURNS = """#!/bin/sh
if mkdir first 2>/dev/null; then
    until [ -e second ]; do sleep 0.01; done
else
    touch second
    until ls cache/crashtool/ptx/*.ptx.so >/dev/null 2>&1; do sleep 0.01; done
fi
exec {compiler} "$@"
"""


def on_host(name):
    """Like a batch job, it leaves no process behind, whatever that is doing."""
    return ["bwrap", "--dev-bind", "/", "/", "--unshare-uts", "--hostname", name, "--unshare-pid",
            "--proc", "/proc", "--die-with-parent"]


@pytest.fixture
def mounts(tool):
    tool.home.mkdir()
    mounted = []
    try:
        for number in range(HOSTS):
            folder = tool.folder / f"mount{number}"
            folder.mkdir()
            done = tool.execute(*MOUNT, tool.home, folder) if shutil.which("bindfs") else None
            if not done or done.returncode != 0:
                pytest.skip(f"bindfs cannot mount here: {done.stderr if done else 'it is absent'}")
            mounted.append(folder)
        yield mounted
    finally:
        for folder in mounted:
            tool.execute("fusermount3", "-uz", folder)


def ask(tool, question):
    with closing(sqlite3.connect(tool.home / "crashtool.db")) as db:
        return db.execute(question).fetchall()


def leave_a_write_ahead_log(tool, change):
    """As an earlier version does when it is killed: the change is in the log alone."""
    script = ("import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]);"
              "db.executescript('PRAGMA journal_mode = WAL;' + sys.argv[2]); os._exit(0)")
    subprocess.run([sys.executable, "-c", script, tool.home / "crashtool.db", change], check=True)
    assert (tool.home / "crashtool.db-wal").stat().st_size > 0


@pytest.mark.slow
@pytest.mark.parametrize("had_log", [False, True], ids=["new", "with-a-log"])
def test_hosts_that_crash_at_once_lose_and_corrupt_nothing(tool, crashes, mounts, had_log):
    program = endings(crashes)
    if had_log:
        tool.run("token", "add", "submit")
        leave_a_write_ahead_log(tool, "UPDATE tokens SET name = 'in the log'")

    def crash(mount):
        settings = {"CRASHTOOL_HOME": str(mount)}
        done = tool.execute(*on_host(mount.name), CRASHTOOL, "run", "--", program, "write_badly",
                            env=settings)
        assert tool.run("list", env=settings).stderr == ""
        return re.search(r"saved as report (\w+)", done.stderr)[1]

    # bindfs owns all of a mount's locks, so each mount has one user at a time.
    with ThreadPoolExecutor(HOSTS) as pool:
        announced = [report for _ in range(2) for report in pool.map(crash, mounts)]

    assert sorted(row["id"] for row in tool.json("list")) == sorted(announced)
    assert [bucket["count"] for bucket in tool.json("buckets")] == [2 * HOSTS]
    assert {tool.json("show", report)["content"] for report in announced} == {"data"}
    assert ask(tool, "PRAGMA integrity_check") == [("ok",)]
    assert ask(tool, "SELECT name FROM tokens") == [("in the log",)] * had_log
    assert not list(tool.home.glob("*-wal")) + list(tool.home.glob("spool/*"))


def test_a_home_leaves_its_write_ahead_log_with_all_that_was_in_it(tool):
    tool.run("token", "add", "submit")
    leave_a_write_ahead_log(tool, "UPDATE tokens SET name = 'in the log'")

    assert "in the log" in tool.run("token", "list").stdout
    assert ask(tool, "PRAGMA journal_mode") != [("wal",)]


def test_the_journal_is_never_absent_and_keeps_no_removed_data(tool):
    (tool.folder / "one.crash").write_bytes(made_up_report("confidential"))
    tool.run("import", "one.crash")
    tool.run("rm", "last")

    journal = (tool.home / "crashtool.db-journal").read_bytes()
    assert journal and b"confidential" not in journal


def test_a_loop_on_one_host_does_not_use_up_the_quota_of_another(tool, crashes):
    def crash(host):
        return tool.execute(*on_host(host), CRASHTOOL, "run", "--", endings(crashes),
                            "write_badly").stderr

    crash("looping")
    ledger = tool.home / "recent-crashes"
    head, booking = ledger.read_text().splitlines(keepends=True)
    ledger.write_text(head + booking * 500)

    assert "no report" in crash("looping")
    assert "saved as report" in crash("another")


@pytest.mark.slow
def test_a_lock_that_a_dead_host_holds_costs_no_report(tool, crashes):
    tool.home.mkdir()
    with open(tool.home / "recent-crashes", "w") as ledger:
        fcntl.flock(ledger, fcntl.LOCK_EX)
        tool.record(endings(crashes), "write_badly")
    assert tool.json("show", "last")["content"] == "data"


def test_two_hosts_build_one_kernel_for_ptx_at_once(tool):
    """Their processes have the same ids, as those in two sandboxes do."""
    compiler = tool.folder / "bin" / "cc"
    compiler.parent.mkdir()
    compiler.write_text(COMPILER_IN_TURNS.format(compiler=shutil.which("cc")))
    compiler.chmod(0o755)

    def gather(host):
        return tool.execute(*on_host(host), CRASHTOOL, "run", *ON_PTX, "--", sys.executable,
                            PROGRAMS / "gather_ptx.py", "sound", timeout=120,
                            env={"PATH": f"{compiler.parent}:{tool.env['PATH']}"})

    with ThreadPoolExecutor() as pool:
        runs = [(done.stdout, done.stderr) for done in pool.map(gather, ["a", "b"])]
    assert runs == [("2540 2550 2520 2530\n", "")] * 2
    assert [path.suffix for path in (tool.folder / "cache/crashtool/ptx").iterdir()] == [".so"]
