"""Failing and full disks, crowds of crashes, and input past the limits."""
import io
import itertools
import json
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import tarfile
from contextlib import closing

import pytest

from support.paths import CRASHTOOL, FIXTURES, ROOT
from support.service import made_up_report

STARTING_STEPS = 1000
STORED = "null-build-options"
FORMAT_1 = FIXTURES / "format-1"


class FailingDisk:
    """Runs a verb again and again from one home, failing its first step, then its second, …"""

    def __init__(self, tool, crashes, onwards):
        def build(folder):
            subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", folder / "disk.so",
                            ROOT / "tests" / "support" / "failing_disk.c"], check=True)

        self.tool = tool
        self.counter = tool.folder / "steps"
        self.env = {
            "LD_PRELOAD": str(crashes.once("failing-disk", build) / "disk.so"),
            "FAILING_FOLDER": str(tool.home),
            "FAILING_COUNT": str(self.counter),
            **({"FAILING_ONWARDS": "1"} if onwards else {}),
        }

    def rounds(self, *arguments, env=None):
        """Yields each run. The last one met no failure."""
        template = self.tool.folder / "template"
        shutil.copytree(self.tool.home, template)

        for step in itertools.count(1):
            self.counter.write_text("")
            done = self.tool.run(*arguments, status=None,
                                 env={**self.env, **(env or {}), "FAILING_STEP": str(step)})
            met_failure = self.counter.stat().st_size >= step
            yield done
            if not met_failure:
                print(f"{arguments[0]}: {self.counter.stat().st_size} steps")
                assert step > 2
                return
            shutil.rmtree(self.tool.home)
            shutil.copytree(template, self.tool.home)


@pytest.fixture(params=[False, True], ids=["one-step", "from-then-on"])
def disk(tool, crashes, request):
    return FailingDisk(tool, crashes, onwards=request.param)


def whole_reports(tool):
    """The ids of the stored reports, each of which must load from a sound database."""
    ids = [report["id"] for report in tool.json("list")]
    for report in ids:
        tool.run("show", report)
    with closing(sqlite3.connect(tool.home / "crashtool.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    return ids


def assert_clear_error(done):
    assert done.returncode == 1
    assert re.search(r"^crashtool: .*(disk|space|I/O|Input/output)", done.stderr, re.MULTILINE)


@pytest.mark.slow
def test_each_failing_step_of_a_capture(crashed, crashes, disk):
    tool = crashed(STORED)
    [stored] = whole_reports(tool)

    for done in disk.rounds("run", "--", *crashes.command(STORED)):
        assert done.returncode == -11
        announced = re.search(r"saved as report (\w+)", done.stderr)
        assert announced or "no report: " in done.stderr

        ids = whole_reports(tool)
        assert stored in ids and (not announced or announced[1] in ids)


@pytest.mark.slow
def test_each_failing_step_of_an_import(crashed, disk):
    tool = crashed(STORED)
    [stored] = whole_reports(tool)

    for done in disk.rounds("import", FORMAT_1 / "report.crash"):
        ids = whole_reports(tool)
        assert stored in ids
        if done.returncode == 0:
            assert len(ids) == 2
        else:
            assert_clear_error(done)


@pytest.mark.slow
def test_each_failing_step_of_an_upload(crashed, disk, serve):
    tool = crashed(STORED)
    [stored] = whole_reports(tool)
    server = serve()

    for done in disk.rounds("upload", "last", env=server.client_settings()):
        assert whole_reports(tool) == [stored]
        if done.returncode != 0:
            assert_clear_error(done)
    assert [bucket["count"] for bucket in server.get("buckets")["buckets"]] == [1]


@pytest.mark.slow
def test_each_failing_step_of_receiving_a_report(tool, disk, serve):
    tool.env.update(disk.env)
    server = serve(tool=tool)
    server.stop()
    acknowledged = []

    for step in itertools.count(1):
        # The steps of starting up are not the subject, so the count begins after them.
        disk.counter.write_text("")
        tool.env["FAILING_STEP"] = str(STARTING_STEPS + step)
        server.start()
        del tool.env["FAILING_STEP"]
        disk.counter.write_text("." * STARTING_STEPS)

        reply = server.request("POST", "reports", made_up_report(), token="submit")
        met_failure = disk.counter.stat().st_size >= STARTING_STEPS + step
        server.stop(signal.SIGKILL)
        if reply.status == 201:
            acknowledged.append(reply.json["id"])
        else:
            assert reply.status == 500 and reply.json["error"]

        assert set(acknowledged) <= set(whole_reports(tool))
        if not met_failure:
            break
    print(f"serve: {step - 1} steps")
    assert 0 < len(acknowledged) < step


@pytest.mark.slow
def test_each_failing_step_of_a_minimization(crashed, disk):
    tool = crashed("image-write-rejected")
    tool.run("devices")
    [stored] = whole_reports(tool)

    for done in disk.rounds("minimize", "last"):
        assert whole_reports(tool) == [stored]
        if done.returncode == 0:
            assert tool.json("list")[0]["minimized"]
        else:
            assert_clear_error(done)


@pytest.mark.slow
def test_a_disk_that_is_really_full(crashed, crashes):
    tool = crashed("image-write-rejected")
    script = """
        cp -r "$1"/. "$CRASHTOOL_HOME"; cat /dev/zero >"$CRASHTOOL_HOME/filler" 2>/dev/null
        "$2" run -- "$3"; echo "run: $?"
        "$2" import "$4"; echo "import: $?"
        "$2" minimize last; echo "minimize: $?"
        rm "$CRASHTOOL_HOME/filler"; "$2" list --json >list.json
    """
    small = tool.folder / "small"
    small.mkdir()
    done = tool.execute("bwrap", "--dev-bind", "/", "/", "--size", 1 << 20, "--tmpfs", small,
                        "sh", "-c", script, "sh", tool.home, CRASHTOOL, *crashes.command(STORED),
                        FORMAT_1 / "report.crash", env={"CRASHTOOL_HOME": str(small)}, status=0)

    assert done.stdout == "run: 139\nimport: 1\nminimize: 1\n"
    assert len(re.findall(r"crashtool: .*(disk|space|room)", done.stderr)) >= 3, done.stderr
    assert json.loads((tool.folder / "list.json").read_text()) == tool.json("list")


# ---- Input past the limits


def packed(tool, members):
    """A report file of these members, where a number stands for that many zeros."""
    path = tool.folder / "made.crash"
    with subprocess.Popen(["zstd", "-qf1", "-o", path], stdin=subprocess.PIPE) as zstd:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = contents if isinstance(contents, int) else len(contents)
            data = bytes(min(entry.size, 1 << 20)) if isinstance(contents, int) else contents
            zstd.stdin.write(entry.tobuf() + data + bytes(-len(data) % 512))
        zstd.stdin.write(bytes(1024))
    return path


def fixture_members():
    plain = subprocess.run(["zstd", "-dc", FORMAT_1 / "report.crash"], capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(plain)) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))


OPENING = b'{"format":1,"api":"opencl"}\n'


@pytest.mark.parametrize("name, contents, reason", [
    ("blobs/" + "0" * 64, 6 << 30, "limit"),
    ("report.json", 1 << 30, "limit"),
    ("report.json", b'{"later":' + b"[" * 100_000, "not valid JSON"),
    ("report.json", b'{"format":99}', "newer crashtool"),
    ("report.json", b'{"format":1,"id":"../../escape"}', "its id"),
    ("trace.jsonl", OPENING + b"{}\n" * 3_000_000, "limit"),
    ("trace.jsonl", OPENING + b" " * (5 << 20) + b"\n", "limit"),
    ("../escape", b"text", "belongs in no report"),
    ("blobs/" + "0" * 64, b"text", "does not match"),
], ids=lambda value: value[:12] if isinstance(value, str) else "")
def test_a_report_past_a_limit_is_refused_under_a_memory_cap(tool, name, contents, reason):
    path = packed(tool, {**fixture_members(), name: contents})
    before = path.read_bytes()

    [line] = tool.run("import", path, status=1, preexec_fn=cap_memory).stderr.splitlines()
    assert reason in line
    assert tool.json("list") == []
    assert path.read_bytes() == before
    assert not list(tool.folder.parent.glob("escape"))


# ---- What this version stored, every later one must open


def assert_fixture_is_whole(view):
    assert view["title"] == "SIGSEGV in kernel count_brightness"
    assert [argument["name"] for argument in view["launch"]["arguments"]] == ["pixels", "histogram"]
    assert "atomic_inc" in view["programs"][0]["source"]
    assert view["data"]["exact"] == 96 * 64 * (16 + 4) + 1024


def test_a_report_file_of_format_1_opens_and_replays(tool):
    tool.run("import", FORMAT_1 / "report.crash")
    assert_fixture_is_whole(tool.json("show", "last"))
    assert tool.json("replay", "last", status=1)[0]["outcome"] == "reproduced"


def test_a_database_of_format_1_opens(tool):
    tool.home.mkdir()
    tool.execute("zstd", "-qd", FORMAT_1 / "crashtool.db.zst", "-o", tool.home / "crashtool.db",
                 status=0)

    view = tool.json("show", "last")
    assert_fixture_is_whole(view)
    assert view["blame"] == "application" and view["replays"]
    assert "histogram" in view["reproducer"]["source"]


def test_a_newer_database_is_refused_and_left_untouched(crashed):
    tool = crashed(STORED)
    path = tool.home / "crashtool.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 1000")
    before = path.read_bytes()

    assert "newer crashtool" in tool.run("list", status=1).stderr
    assert path.read_bytes() == before
