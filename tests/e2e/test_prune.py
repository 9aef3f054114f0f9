"""The home stays within its size, and keeps all that cannot be had again."""
import os
import secrets
import time

from support.handmade import IN_KERNEL, Handmade
from support.service import wait_for

MIB = 1 << 20


def store(tool, kernel="blur", size=MIB, env=None, instruction=None, **fields):
    """Imports a crash with that much data of its own, and gives its id."""
    path = tool.folder / f"{secrets.token_hex(4)}.crash"
    handmade = Handmade()
    handmade.buffer(size, os.urandom(size))
    handmade.save(path, {**IN_KERNEL, "kernel": kernel, "instruction": instruction}, **fields)
    return tool.json("import", path, env=env)[0]["id"]


def contents(tool, *ids):
    return [tool.json("show", report)["content"] for report in ids]


def size_of(tool):
    return sum(path.stat().st_size for path in tool.home.rglob("*") if path.is_file())


def test_the_oldest_repeats_lose_their_data_and_the_file_shrinks(tool):
    only = store(tool, "scan")
    repeats = [store(tool) for _ in range(5)]
    assert tool.json("prune")["limit"] == 2 << 30 and size_of(tool) > 6 * MIB

    result = tool.json("prune", "--keep-size", "3.5M")
    assert (result["stripped"], result["removed"]) == (3, 0)
    assert size_of(tool) < 3.5 * MIB
    assert contents(tool, only, *repeats) == ["data"] + ["source"] * 3 + ["data"] * 2
    assert "pruned to make room" in tool.run("show", repeats[0]).stdout


def test_buckets_counts_notes_and_each_last_replayable_report_stay(tool, serve):
    only = store(tool, "scan")
    first, _, last = (store(tool) for _ in range(3))
    store(tool, size=1, content="stack")
    newest = store(tool, size=1, content="stack")
    server = serve(tool=tool)
    bucket = f"buckets/{tool.json('show', first)['bucket']}"
    before = server.request("PATCH", bucket, {"state": "ignored", "note": "known"}).json
    for job in server.get("jobs")["jobs"]:
        server.request("DELETE", f"jobs/{job['id']}")

    assert "still over its limit" in tool.run("prune", "--keep-size", "1K").stderr
    assert [row["id"] for row in tool.json("list")] == [newest, last, first, only]
    assert contents(tool, last, only) == ["data", "data"]
    assert server.get(bucket) == {**before, "report": last}


def test_a_crash_that_may_be_another_bug_keeps_its_data(tool):
    ids = [store(tool, size=1000, instruction=place) for place in ("aa", "bb", "aa", "aa")]
    tool.run("prune", "--keep-size", "1K")
    assert [row["id"] for row in tool.json("list")] == [ids[3], ids[1], ids[0]]
    assert contents(tool, ids[1]) == ["data"]


def test_it_runs_by_itself_after_an_import(tool):
    for _ in range(6):
        store(tool, env={"CRASHTOOL_KEEP_SIZE": "2.5M"})
        assert size_of(tool) < 2.5 * MIB
    assert tool.json("buckets")[0]["count"] == 6


def test_it_runs_by_itself_after_a_crash_and_spares_what_is_not_sent_yet(tool, crashes, serve):
    server = serve()
    server.stop()
    command = crashes.command("null-build-options")
    tool.record(*command)
    tool.record(*command, env=server.client_settings())
    unsent, first = (row["id"] for row in tool.json("list"))

    tool.env["CRASHTOOL_KEEP_SIZE"] = "1K"
    for _ in range(3):
        tool.record(*command, env={"CRASHTOOL_CONSENT": "none"})

    # The crash's own collector may still be pruning.
    wait_for(lambda: len(tool.json("list")) == 3 and len(list(tool.home.glob("outbox/*.json"))) < 3)
    last, *others = (row["id"] for row in tool.json("list"))
    assert others == [unsent, first]
    assert contents(tool, last, unsent, first) == ["data", "data", "source"]
    assert tool.json("buckets")[0]["count"] == 5
    assert {ticket.stem for ticket in tool.home.glob("outbox/*.json")} == {last, unsent}


def test_files_that_a_killed_handler_left_go(tool):
    (tool.home / "spool").mkdir(parents=True)
    old, growing = (tool.home / "spool" / f"{name}.crash.part-AbCdEf" for name in "ab")
    old.touch()
    growing.touch()
    os.utime(old, (0, time.time() - 2 * 24 * 3600))

    tool.run("prune")
    assert (old.exists(), growing.exists()) == (False, True)


def test_a_wrong_limit_prunes_nothing(tool):
    ids = [store(tool, size=1000) for _ in range(2)]
    assert "not a size" in tool.run("prune", "--keep-size", "little", status=2).stderr
    assert "CRASHTOOL_KEEP_SIZE" in tool.run("prune", env={"CRASHTOOL_KEEP_SIZE": "-1"},
                                             status=2).stderr
    assert tool.json("prune", "--keep-size", "0")["stripped"] == 0
    assert contents(tool, *ids) == ["data", "data"]
