"""A home and report files of schema 2 open whole, and their buckets go on receiving crashes."""
import json
import secrets
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from support.paths import FIXTURES
from support.service import pack, unpack

FOLDER = FIXTURES / "schema-2"
OLD = json.loads(subprocess.check_output(["zstd", "-dc", FOLDER / "expected.json.zst"]))
IDS = OLD["ids"]
FINDINGS = {"cause", "blame", "replays", "versions", "diagnosis", "reproducer", "export_checks",
            "likely_duplicates"}
WITH_DUPLICATES = {"count", "first_seen", "last_seen", "trend", "versions"}


@pytest.fixture
def old(tool):
    tool.execute("tar", "--zstd", "--no-same-owner", "-xf", FOLDER / "home.tar.zst", status=0)
    return tool


def assert_holds(new, old, path=""):
    """`new` may have further fields, at any depth."""
    if isinstance(old, dict):
        for name in old:
            assert_holds(new[name], old[name], f"{path}/{name}")
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for index, item in enumerate(old):
            assert_holds(new[index], item, f"{path}/{index}")
    else:
        assert new == old, path


def bucket_of(name):
    return OLD["show"][IDS[name]]["bucket"]


def rows_by_table(home):
    with closing(sqlite3.connect(home / "crashtool.db")) as db:
        db.row_factory = lambda cursor, row: dict(zip((it[0] for it in cursor.description), row))
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table["name"]: db.execute(f"SELECT * FROM {table['name']}").fetchall()
                for table in tables}


def without_spool(tool):
    shutil.rmtree(tool.home / "spool")
    return tool


def test_every_stored_value_is_unchanged(old):
    shutil.copytree(without_spool(old).home, old.folder / "before")
    old.run("list")
    assert_holds(rows_by_table(old.home), rows_by_table(old.folder / "before"))


def test_it_shows_all_that_it_showed(old, serve):
    assert_holds(without_spool(old).json("list"), OLD["list"])
    assert_holds(old.json("token", "list"), [row for row in OLD["tokens"] if not row["expires"]])
    for report, view in OLD["show"].items():
        if report == IDS["price again"]:
            view = view | {name: OLD["show"][IDS["price"]][name] for name in ("cause", "blame")}
        assert_holds(old.json("show", report), view, report)

    server = serve("--keep-days", 0, tool=old)
    server.admin = OLD["secrets"]["admin"]
    assert server.get("buckets")["total"] == len(OLD["buckets"])
    for bucket in OLD["buckets"]:
        shown = server.get(f"buckets/{bucket['id']}")
        copies = [copy for copy in OLD["buckets"] if copy["id"] in bucket["duplicates"]]
        assert shown["count"] == sum(member["count"] for member in [bucket, *copies])
        assert_holds(shown, {name: value for name, value in bucket.items()
                             if not (copies and name in WITH_DUPLICATES)})
    assert_holds(server.get("jobs")["jobs"], OLD["jobs"])


def test_its_crashes_are_counted_by_device(old, serve):
    server = serve("--keep-days", 0, tool=without_spool(old))
    for row in server.get("reports")["reports"]:
        assert row["device"] == OLD["show"][row["id"]]["device"]["name"]

    for bucket in OLD["buckets"]:
        shown = server.get(f"buckets/{bucket['id']}")
        reports = server.get(f"reports?bucket={bucket['id']}")["reports"]
        assert sum(row["count"] for row in shown["devices"] if row["driver"]) == sum(
            row["count"] for row in shown["versions"] if row["subject"] == "driver")
        assert sum(row["count"] for row in shown["devices"] if row["device"]) == sum(
            bool(row["device"]) for row in reports)


def test_its_spool_is_stored_and_its_reproducer_runs(old):
    assert old.json("show", OLD["spooled"])["bucket"] == bucket_of("host")
    for flags in [], ["--reproducer"]:
        [row] = old.json("replay", IDS["price"], *flags, status=1)
        assert row["outcome"] == "reproduced"


@pytest.mark.parametrize("name", ["price", "amount", "host", "pasted"])
def test_its_report_files_open_whole(tool, name):
    tool.run("import", FOLDER / f"{name}.crash")
    view = {key: value for key, value in OLD["show"][IDS[name]].items() if key not in FINDINGS}
    view["programs"] = [{**program, "fault_line": 0} for program in view["programs"]]
    assert_holds(tool.json("show", "last"), view)


def test_an_old_client_is_counted_and_told_as_before(old, serve):
    server = serve("--samples", 1, "--keep-days", 0, tool=old)
    server.submit = OLD["secrets"]["submit"]
    fresh = {"time": int(time.time())}
    for name, known in ("price", "fixed in PoCL 99.1"), ("host", None):
        sighting = {**OLD["sightings"][name], **fresh, "report": secrets.token_hex(6)}
        receipt = server.request("POST", "signatures", sighting, "submit", status=200).json
        assert_holds(receipt, {"bucket": bucket_of(name), "wants_report": False, "known": known})

    # Its report file does show where the kernel faulted.
    for name, known in ("price", "fixed in PoCL 99.1"), ("amount", None):
        members = unpack((FOLDER / f"{name}.crash").read_bytes())
        facts = {**json.loads(members["report.json"]), **fresh, "id": secrets.token_hex(6)}
        receipt = server.send(pack({**members, "report.json": json.dumps(facts).encode()}))
        assert_holds(receipt, {"bucket": bucket_of(name), "known": known})


def test_its_buckets_keep_their_own_bug_and_lose_the_other(old, crashes):
    def diagnosed(*arguments):
        old.record(*crashes.command("two-bad-reads"), *arguments)
        old.run("triage", "last", "--no-minimize", "--no-experiments")
        return old.json("show", "last")["bucket"]

    second = diagnosed("amount")
    assert second not in [bucket["id"] for bucket in OLD["buckets"]]
    assert diagnosed("price") == bucket_of("price")
    old.run("triage", IDS["amount"], "--no-minimize", "--no-experiments")
    assert old.json("show", IDS["amount"])["bucket"] == second

    now = {bucket["id"]: bucket for bucket in old.json("buckets")}
    for bucket in OLD["buckets"]:
        assert_holds(now[bucket["id"]], {key: bucket[key] for key in ("state", "note", "link")})


def test_it_is_pruned_only_when_asked(old):
    without_spool(old)
    assert "--include-old" in old.run("prune", "--keep-size", "1K").stderr
    assert_holds(old.json("list"), OLD["list"])

    old.run("prune", "--keep-size", "1K", "--include-old")
    assert IDS["price again"] not in [row["id"] for row in old.json("list")]
    assert_holds(old.json("show", IDS["price"]), OLD["show"][IDS["price"]])
    assert {row["id"]: row["own_count"] for row in old.json("buckets")} == {
        row["id"]: row["count"] for row in OLD["buckets"]}
