"""Buckets through the API: counting, searching, states, pastes and retention."""
import os
import re
import sqlite3
import time

import pytest

from support.service import made_up_report, made_up_sighting, wait_for

DAY = 24 * 60 * 60


def sight(server, *arguments, **fields):
    return server.request("POST", "signatures", made_up_sighting(*arguments, **fields), "submit",
                          status=200).json


def decide(server, bucket, status=200, **verdict):
    return server.request("PATCH", f"buckets/{bucket}", verdict, status=status).json


def titles(server, query):
    return [bucket["title"].split()[-1] for bucket in server.get(f"buckets?{query}")["buckets"]]


def test_a_bucket_with_enough_samples_is_only_counted(serve):
    server = serve("--samples", 2)
    for _ in range(2):
        assert sight(server)["wants_report"]
        bucket = server.send(made_up_report())["bucket"]

    again = {"report": "0123456789ab", "time": int(time.time()), "driver": "5.0"}
    for _ in range(2):
        assert sight(server, **again) == {"id": again["report"], "bucket": bucket,
                                          "wants_report": False, "known": None}
    assert len(server.get("reports")["reports"]) == 2

    server.send(made_up_report(id=again["report"], time=again["time"], driver="5.0"))
    shown = server.get(f"buckets/{bucket}")
    assert shown["count"] == sum(shown["trend"]) == 3
    assert [(row["name"], row["version"], row["count"]) for row in shown["versions"]] == [
        ("viewer", "1.0", 3), ("PoCL", "3.1", 2), ("PoCL", "5.0", 1)]


def test_a_report_with_more_in_it_is_wanted_anyway(serve):
    server = serve("--samples", 1)
    bucket = server.send(made_up_report(content="stack"))["bucket"]
    assert not sight(server, content="stack")["wants_report"]
    assert sight(server, content="source")["wants_report"]

    better = server.send(made_up_report(content="source"))["id"]
    assert server.get(f"buckets/{bucket}")["report"] == better


def test_search_filters_order_and_pages(serve):
    server = serve()
    now = int(time.time())
    for age in 3, 2, 2:
        blur = server.send(made_up_report("blur", time=now - age * DAY))["bucket"]
    server.send(made_up_report("scan", driver="7.1", time=now - DAY))
    server.send(made_up_report("sort", application={"name": "solver"}, time=now + 900 * DAY))
    decide(server, blur, state="ignored", note="100% Harmless")

    assert titles(server, "") == ["sort", "scan", "blur"]
    assert titles(server, "sort=count&limit=1") == ["blur"]
    assert titles(server, "limit=1&offset=1") == ["scan"]
    assert titles(server, "q=SCAN+sigsegv") == titles(server, "q=pocl+7.1") == ["scan"]
    assert titles(server, "q=%25+harmless") == titles(server, f"q={blur}") == ["blur"]
    assert titles(server, "q=%27%22%ff") == titles(server, "kind=hang") == []
    assert titles(server, "application=solver&driver=pocl&blame=unknown") == ["sort"]
    assert titles(server, f"since={now - DAY}") == ["sort", "scan"]

    [listed] = server.tool.json("buckets", "-n", "1")
    assert listed.items() < server.get("buckets")["buckets"][0].items()

    page = server.get("buckets?state=open&application=viewer")
    assert (page["total"], page["states"]["open"], page["states"]["ignored"]) == (1, 1, 1)
    assert [days for days in server.get(f"buckets/{blur}")["trend"] if days] == [1, 2]
    assert server.get("buckets")["buckets"][0]["last_seen"] <= time.time()

    for query in "state=closed", "limit=-1", "limit=1001", "sort=title", "since=then":
        assert query.split("=")[0] in server.request("GET", f"buckets?{query}").json["error"]


@pytest.mark.parametrize("fixed_in, older, newer, culprit", [
    ("1.10", {"version": "1.9", "driver": "9.0"}, {"version": "1.10"}, "viewer 1.10"),
    ("PoCL 7.1", {"version": "8.0", "driver": "5.0"}, {"driver": "7.2"}, "PoCL 7.2"),
    (None, {"version": "0.9"}, {"version": "1.1"}, "viewer 1.1"),
])
def test_a_fixed_bucket_reopens_for_a_later_version(serve, fixed_in, older, newer, culprit):
    server = serve("--samples", 1)
    bucket = server.send(made_up_report())["bucket"]
    decide(server, bucket, state="fixed", fixed_in=fixed_in, note="private",
           link="https://tracker.example/1")

    receipt = sight(server, **older)
    assert receipt["known"] == f"fixed in {fixed_in or 'a later version'}"
    assert not receipt["wants_report"]
    assert server.get(f"buckets/{bucket}")["state"] == "fixed"

    assert sight(server, **newer)["wants_report"]
    assert server.send(made_up_report(**newer))["known"] is None
    shown = server.get(f"buckets/{bucket}")
    assert (shown["state"], shown["reopened_by"], shown["note"]) == ("open", culprit, "private")


def test_versions_are_read_as_people_write_them(serve):
    server = serve()
    cases = [
        *((fix, "2.1", True) for fix in ("version 2.1", "2.1.0", "v2.1", "V2.1", "Release 2.1",
                                         "viewer 2.1", "Viewer version 2.1.0", "2.1-rc2", "2")),
        *(("2.1", later, True) for later in ("2.1.0", "v2.1", "2.1+debian", "2.1-3-gabc1234",
                                             "2.1.1-rc1", "2.10", "2.1 (build 7)", "version 2.2")),
        *(("2.1", earlier, False) for earlier in ("2.1-rc1", "2.1rc1", "2.1.0-beta.2", "2.1~pre",
                                                  "2.1.dev3", "2.1b1", "2.0.99", "dev", "main",
                                                  "9f3c2ab", "")),
        ("2.1-rc2", "2.1-rc1", False), ("2.1-rc2", "2.1.0-RC.10", True),
        ("PoCL version 3.1.0", "0.1", True), ("PoCL 3.2", "9", False), ("solver 1", "9", False),
        (None, "dev", False), (None, "1.0.0", False), (None, "1.0-rc1", False),
        (None, "1.0.1", True),
    ]
    for number, (fix, version, reopens) in enumerate(cases):
        bucket = server.send(made_up_report(f"k{number}"))["bucket"]
        decide(server, bucket, state="fixed", fixed_in=fix)
        server.send(made_up_report(f"k{number}", version=version))
        assert (server.get(f"buckets/{bucket}")["state"] == "open") == reopens, (fix, version)


def test_a_verdict_is_saved_only_where_it_is_as_expected(serve):
    server = serve()
    bucket = server.send(made_up_report())["bucket"]
    decide(server, bucket, note="first", expected={"note": None, "state": "open"})
    decide(server, bucket, 409, note="second", expected={"note": None})
    decide(server, bucket, 400, note="second", expected={"count": 1})
    decide(server, bucket, 400, note="second", expected="first")
    assert server.get(f"buckets/{bucket}")["note"] == "first"


def test_undoing_a_duplicate_gives_it_its_own_duplicates_back(serve):
    server = serve()
    a, b, c, d = (server.send(made_up_report(name)) for name in "abcd")

    def originals(*receipts):
        return [server.get(f"buckets/{one['bucket']}")["duplicate_of"] for one in receipts]

    for copy, original in (a, b), (b, c), (c, d):
        decide(server, copy["bucket"], state="duplicate", duplicate_of=original["bucket"])
    decide(server, a["bucket"], note="changes no mark")
    assert originals(a, b, c) == [d["bucket"]] * 3

    decide(server, c["bucket"], state="open")
    assert originals(a, b, c) == [c["bucket"], c["bucket"], None]

    server.request("DELETE", f"reports/{c['id']}", status=204)
    assert originals(a, b) == [b["bucket"], None]


def test_a_duplicate_follows_its_original(serve):
    server = serve()
    first, second, third = (server.send(made_up_report(name))["bucket"] for name in "abc")
    decide(server, first, state="duplicate", duplicate_of=second)
    decide(server, second, 400, state="duplicate", duplicate_of=first)
    decide(server, second, state="duplicate", duplicate_of=third)
    assert set(decide(server, third, state="fixed", fixed_in="2")["duplicates"]) == {first, second}

    assert server.send(made_up_report("a"))["known"] == "fixed in 2"
    server.send(made_up_report("a", version="2.0.1"))
    assert server.get(f"buckets/{third}")["state"] == "open"
    assert decide(server, first, state="open")["duplicate_of"] is None


def devices(server, bucket):
    return [tuple(row.values()) for row in server.get(f"buckets/{bucket}")["devices"]]


def test_a_crashs_id_finds_its_bucket_even_if_it_was_only_counted(serve):
    server = serve("--samples", 1)
    server.send(made_up_report("scan", id="abcd00000000"))
    blur = server.send(made_up_report("blur", id="5f0c1d2e3a4b"))["bucket"]
    assert not sight(server, report="abcd11111111", device="Xeon")["wants_report"]

    for word, kernels in [("5f0c1d2e3a4b", ["blur"]), ("5F0C1", ["blur"]), ("abcd1", ["blur"]),
                          ("abcd", ["blur", "scan"]), ("abcd scan", ["scan"]), ("abcd2", [])]:
        assert sorted(titles(server, f"q={word.replace(' ', '+')}")) == kernels
        listed = server.tool.json("buckets", *word.split())
        assert sorted(row["title"].split()[-1] for row in listed) == kernels

    [crash] = server.get("buckets?q=abcd1&state=fixed")["crashes"]
    assert (crash["bucket"], crash["device"], crash["stored"]) == (blur, "Xeon", False)
    assert server.get("buckets?q=abc")["crashes"] == []

    assert server.get("buckets/abcd1")["id"] == server.get(f"buckets/{blur[:8]}")["id"] == blur
    assert "more than one" in server.request("GET", "buckets/abcd", status=404).json["error"]
    refusal = server.request("GET", "reports/abcd1", status=404).json["error"]
    assert blur in refusal and refusal in server.tool.run("show", "abcd1", status=1).stderr
    assert [row["id"] for row in server.tool.json("list", "--bucket", "abcd1")] == ["5f0c1d2e3a4b"]


def test_a_bucket_counts_its_users_devices_and_is_found_by_them(serve):
    server = serve("--samples", 1)
    first = server.send(made_up_report(on="Xeon"))
    bucket, now = first["bucket"], int(time.time())
    second = server.send(made_up_report(on="Ryzen 9", driver="5.0"))["id"]
    server.send(made_up_report("scan", on="Xeon", driver="5.0"))
    sight(server, device="Xeon")
    unnamed = sight(server, time=now)["id"]
    assert devices(server, bucket) == [
        ("Xeon", "PoCL", "3.1", 2), (None, "PoCL", "3.1", 1), ("Ryzen 9", "PoCL", "5.0", 1)]
    assert re.search(r"2 +PoCL 3.1 +Xeon", server.tool.run("show", bucket).stdout)
    assert len(server.get("user-devices")["devices"]) == 4

    assert titles(server, "device=ryzen+9") == titles(server, "q=ryzen") == ["blur"]
    assert titles(server, "device=Xeon&driver=PoCL+5.0") == ["scan"]
    assert titles(server, "driver=PoCL+5") == titles(server, "application=viewer+2") == []
    assert [row["id"] for row in server.tool.json("buckets", "--driver", "PoCL 3.1")] == [bucket]
    for name, value in ("device", "Ryzen 9"), ("driver", "PoCL 5.0"):
        rows = server.get(f"reports?bucket={bucket}&{name}={value.replace(' ', '+')}")["reports"]
        assert [row["id"] for row in rows] == [second]
        assert server.tool.json("list", "--bucket", bucket, f"--{name}", value) == rows

    server.send(made_up_report(id=unnamed, time=now, on="Xeon"))
    server.request("DELETE", f"reports/{second}", status=204)
    assert devices(server, bucket) == [("Xeon", "PoCL", "3.1", 3)]


def test_a_duplicates_crashes_count_in_the_original_until_that_is_undone(serve):
    server = serve()
    now = int(time.time())
    original = server.send(made_up_report("blur", time=now - 5 * DAY))["bucket"]
    for age in 9, 1:
        copy = server.send(made_up_report("scan", "2.0", on="Xeon", time=now - age * DAY))
    for _ in range(2):
        server.send(made_up_report("sort", time=now - 3 * DAY))
    alone = server.get(f"buckets/{original}")

    marked = decide(server, copy["bucket"], state="duplicate", duplicate_of=original[:8])
    assert (marked["duplicate_of"], marked["count"]) == (original, 2)
    whole = server.get(f"buckets/{original}")
    assert (whole["count"], sum(whole["trend"]), whole["own_count"]) == (3, 3, 1)
    assert (whole["first_seen"], whole["last_seen"]) == (now - 9 * DAY, now - DAY)
    assert [(row["version"], row["count"]) for row in whole["versions"]] == [
        ("1.0", 1), ("2.0", 2), ("3.1", 3)]
    assert len(server.get(f"reports?bucket={original}")["reports"]) == 3
    assert server.tool.json("show", original)["bucket_count"] == 3

    for order in "count", "last_seen":
        assert titles(server, f"state=open&sort={order}") == ["blur", "sort"]
    for query in f"since={now - 2 * DAY}", "device=Xeon", f"q={copy['id']}", "q=viewer+2.0":
        assert titles(server, f"state=open&{query}") == ["blur"]

    decide(server, copy["bucket"], state="open")
    assert server.get(f"buckets/{original}") == alone


def test_every_report_of_a_triaged_bucket_shows_its_cause(serve):
    server = serve()
    triaged = server.send(made_up_report(content="source"))
    job = server.request("POST", "jobs", {"kind": "triage", "report": triaged["id"]}).json
    server.request("POST", f"jobs/{job['id']}/findings",
                   {"diagnosis": {"cause": "a bad read", "blame": "application"}}, status=204)

    fuller = server.send(made_up_report())["id"]
    bucket, report = server.get(f"buckets/{triaged['bucket']}"), server.get(f"reports/{fuller}")
    assert (bucket["report"], report["diagnosis"]) == (fuller, None)
    for shown in bucket, report:
        assert (shown["cause"], shown["blame"], shown["cause_from"]) == (
            "a bad read", "application", triaged["id"])
    assert "Cause     a bad read" in server.tool.run("show", fuller).stdout


def test_the_duplicates_of_a_removed_bucket_are_open_again(serve):
    server = serve()
    original, copy = (server.send(made_up_report(name)) for name in "ab")
    decide(server, copy["bucket"], state="duplicate", duplicate_of=original["bucket"])

    server.request("DELETE", f"reports/{original['id']}", status=204)
    shown = decide(server, copy["bucket"], note="still here")
    assert (shown["state"], shown["duplicate_of"]) == ("open", None)


def test_a_counted_crash_is_counted_anew_after_its_report_was_removed(serve):
    server = serve("--samples", 1)
    bucket = server.send(made_up_report())["bucket"]
    now = int(time.time())
    report = sight(server, time=now)["id"]

    for _ in range(2):
        server.send(made_up_report(id=report, time=now))
        assert server.get(f"buckets/{bucket}")["count"] == 2
        server.request("DELETE", f"reports/{report}", status=204)
        assert server.get(f"buckets/{bucket}")["count"] == 1


def test_a_verdict_that_makes_no_sense_changes_nothing(serve):
    server = serve()
    bucket = server.send(made_up_report())["bucket"]
    before = decide(server, bucket, note="kept")
    for verdict in ({"state": "closed"}, {"link": "javascript:alert(1)"}, {"fixed_in": "soon"},
                    {"state": "duplicate"}, {"state": "duplicate", "duplicate_of": bucket},
                    {"state": "duplicate", "duplicate_of": "0"}, {"count": 0}, {"note": 1}):
        decide(server, bucket, 400, **verdict)

    assert server.get(f"buckets/{bucket}") == before
    assert decide(server, bucket, note=None)["note"] is None
    decide(server, "0" * 12, 404, note="lost")


def test_a_report_is_shown_exported_and_removed(serve):
    server = serve()
    first, second = server.send(made_up_report()), server.send(made_up_report(version="2"))
    assert server.get(f"reports/{first['bucket']}") == server.tool.json("show", first["id"])

    formats = {row["name"]: row for row in server.get("formats")["formats"]}
    reply = server.request("GET", f"reports/{first['id']}/exports/markdown", status=200)
    assert b"blur" in reply.body
    assert formats["markdown"]["file_name"] in reply.headers["Content-Disposition"]
    server.request("GET", f"reports/{first['id']}/exports/pdf", status=400)

    server.request("DELETE", f"reports/{first['id']}", status=204)
    server.request("GET", f"reports/{first['id']}", status=404)
    shown = server.get(f"buckets/{first['bucket']}")
    assert (shown["report"], shown["count"], sum(shown["trend"])) == (second["id"], 1, 1)
    assert [row["version"] for row in shown["versions"]] == ["2", "3.1"]


def test_a_pasted_backtrace_makes_a_bucket(serve):
    server = serve()
    text = ("Program received signal SIGSEGV, Segmentation fault.\n"
            "#0  0x0000555555555131 in load_mesh (path=0x0) at mesh.c:14\n"
            "#1  0x0000555555555160 in main () at main.c:5\n")
    [report] = server.request("POST", "pastes", text, status=201).json["reports"]
    assert "load_mesh" in server.get(f"buckets/{report['bucket']}")["title"]
    server.request("POST", "pastes", "no crash here", status=400)


def test_retention_by_age_keeps_counts_and_the_best_report(serve):
    server = serve("--keep-days", 30)
    reports = [made_up_report(data=os.urandom(100_000)) for _ in range(4)]
    best, *_, recent = (server.send(report) for report in reports)
    server.stop()
    with sqlite3.connect(server.tool.home / "crashtool.db") as db:
        db.execute("UPDATE reports SET received = received - ? WHERE id != ?",
                   (31 * DAY, recent["id"]))

    server.start()
    wait_for(lambda: len(server.get("reports")["reports"]) < 3)
    assert [row["id"] for row in server.get("reports")["reports"]] == [recent["id"], best["id"]]

    server.send(reports[1])
    shown = server.get(f"buckets/{best['bucket']}")
    assert shown["count"] == sum(shown["trend"]) == 4


def test_retention_by_size_prunes_the_oldest_and_shrinks_the_file(serve):
    server = serve()
    ids = [server.send(made_up_report(data=os.urandom(1 << 20)))["id"] for _ in range(6)]
    server.stop()

    server.start("--keep-size", "3.9M")
    wait_for(lambda: len(server.get("reports")["reports"]) == 3)
    server.stop()
    assert [row["id"] for row in server.tool.json("list")] == [ids[5], ids[4], ids[0]]
    assert (server.tool.home / "crashtool.db").stat().st_size < 4 << 20


def test_old_ids_of_counted_crashes_do_not_outgrow_the_size(serve):
    server = serve("--samples", 1)
    bucket = server.send(made_up_report())["bucket"]
    recent = sight(server, time=int(time.time()) - 59 * DAY)["id"]
    server.stop()
    database = server.tool.home / "crashtool.db"
    with sqlite3.connect(database) as db:
        db.executemany("INSERT INTO counted (time, report, bucket) VALUES (?, ?, ?)", [
            (int(time.time()) - 61 * DAY - age, f"{age:012x}", bucket) for age in range(20_000)])
    assert database.stat().st_size > 1 << 20

    server.start("--keep-size", "1M")
    wait_for(lambda: database.stat().st_size <= 1 << 20)
    found = [server.get(f"buckets?q={id}")["total"] for id in (recent, "0" * 12, f"{19_999:012x}")]
    assert found == [1, 1, 0]
