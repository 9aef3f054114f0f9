"""The jobs that the server runs, with real crashes and drivers."""
import os
import re
import signal
import sqlite3
import time
from pathlib import Path

import pytest

from support.handmade import Handmade, endless, ints
from support.service import made_up_report, wait_for


def submit(server, handmade, kernel):
    path = server.tool.folder / "handmade.crash"
    handmade.save(path, {"signal": 11, "place": "kernel", "kernel": kernel})
    return server.send(path.read_bytes())["id"]


def submit_endless(server):
    return submit(server, endless(), "spin")


def running_job(server):
    return wait_for(lambda: [job for job in server.get("jobs?state=running")["jobs"]
                             if job["handle"] and job["progress"]])[0]


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def crash_while_the_server_is_down(tool, server, command):
    """The bucket, once the server is back and has done all by itself."""
    server.stop()
    tool.record(*command, env=server.client_settings())
    wait_for(lambda: "cannot reach" in tool.run("show", "last").stdout)

    server.start("--jobs", 1)
    [job] = server.finished_jobs()
    assert (job["kind"], job["state"]) == ("triage", "done"), job
    return server.get(f"buckets/{job['bucket']}")


@pytest.mark.slow
def test_from_a_crash_while_the_server_is_down_to_a_reproducer(tool, crashes, serve, browser):
    server = serve()
    bucket = crash_while_the_server_is_down(tool, server,
                                            crashes.command("index-from-earlier-kernel"))
    assert bucket["minimized"] and bucket["cause"] and bucket["blame"] == "application"

    browser.sign_in(server)
    browser.click(bucket["title"])
    browser.click("Download reproducer")
    tool.execute("cc", browser.downloaded("repro.c"), "-o", "repro", "-lOpenCL", status=0)
    tool.execute("./repro", status=-signal.SIGSEGV)


def test_a_new_device_retests_the_open_reproducers(minimized, serve):
    tool = minimized("index-from-earlier-kernel")
    report = tool.json("list")[0]
    with sqlite3.connect(tool.home / "crashtool.db") as db:
        db.execute("UPDATE buckets SET queued_report = report")

    server = serve("--jobs", 1, tool=tool)
    server.request("PATCH", f"buckets/{report['bucket']}", {"state": "ignored"}, status=200)
    server.stop()
    with sqlite3.connect(tool.home / "crashtool.db") as db:
        db.executescript("DELETE FROM jobs; DELETE FROM known_devices")

    def add_device(name):
        tool.run("devices", "add", name, "--icd", tool.folder / "vendors" / "pocl.icd")
        with sqlite3.connect(tool.home / "crashtool.db") as db:
            wait_for(lambda: (name,) in db.execute("SELECT name FROM known_devices").fetchall())

    server.start()
    add_device("while-ignored")
    server.request("PATCH", f"buckets/{report['bucket']}", {"state": "open"}, status=200)
    add_device("while-open")

    [job] = server.finished_jobs()
    assert (job["kind"], job["device"], job["state"]) == ("retest", "while-open", "done")
    rows = server.get(f"reports/{report['id']}")["replays"]
    assert {row["device"]: row["outcome"] for row in rows}["while-open"] == "reproduced"


def test_a_requested_job_runs_and_shows_its_progress(serve):
    server = serve()
    handmade = Handmade()
    handmade.trip_on(handmade.buffer(4, ints(7)), 7)
    report = submit(server, handmade, "tripwire")
    assert {"name": "pocl"} in server.get("devices")["devices"]

    wanted = {"kind": "replay", "report": report[:6], "device": "pocl"}
    job = server.request("POST", "jobs", wanted, status=202).json
    for wrong in {"kind": "build"}, {"device": "--no-sandbox"}, {"report": None}:
        server.request("POST", "jobs", wanted | wrong, status=400)

    triage = wait_for(lambda: [row for row in server.get("jobs")["jobs"] if row != job])[0]
    assert server.request("DELETE", f"jobs/{triage['id']}").json["state"] == "cancelled"
    server.stop()
    server.start("--jobs", 1)
    server.finished_jobs(2)

    job = server.get(f"jobs/{job['id']}")
    assert job["state"] == "done" and "on pocl" in job["progress"]
    assert server.get(f"reports/{report}")["replays"][0]["outcome"] == "reproduced"


def test_an_uploaded_report_cannot_read_the_servers_files(serve):
    server = serve("--jobs", 1)
    secret = server.tool.folder / "secret.h"
    secret.write_text("#error the-servers-secret\n")

    handmade = Handmade()
    handmade.launch(handmade.kernel("peek", f'#include "{secret}"\nkernel void peek() {{}}'))
    report = submit(server, handmade, "peek")
    server.finished_jobs()

    view = server.get(f"reports/{report}")
    assert {row["device"]: row["outcome"] for row in view["replays"]}["pocl"] == "build-failed"
    assert "the-servers-secret" not in str(view)


def test_a_job_that_cannot_be_done_says_why(serve):
    server = serve("--jobs", 1)
    report = server.send(made_up_report(content="stack"))["id"]
    server.request("POST", "jobs", {"kind": "replay", "report": report}, status=202)

    jobs = {job["kind"]: job for job in server.finished_jobs(2)}
    assert jobs["triage"]["state"] == "done"
    assert (jobs["replay"]["state"], jobs["replay"]["attempts"]) == ("failed", 1)
    assert jobs["replay"]["problem"] in server.tool.run("replay", report, status=125).stderr


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_job_ends_with_the_server_and_goes_on_after_a_restart(serve, how):
    server = serve("--jobs", 1)
    submit_endless(server)
    before = running_job(server)
    server.stop(how)
    wait_for(lambda: has_ended(before["handle"]))

    server.start()
    after = running_job(server)
    assert (after["id"], after["attempts"]) == (before["id"], 1)
    assert after["handle"] != before["handle"]


@pytest.mark.slow
def test_a_lost_or_timed_out_job_is_retried_and_then_fails(serve):
    server = serve("--jobs", 1, "--job-timeout", 8)
    submit_endless(server)
    os.kill(int(running_job(server)["handle"]), signal.SIGKILL)

    [job] = server.finished_jobs()
    assert (job["state"], job["attempts"]) == ("failed", 3) and "time limit" in job["problem"]
    assert re.search("tried again.*SIGKILL", server.log.read_text())


def test_retention_takes_a_minimized_reports_data_and_keeps_its_reproducer(minimized, serve):
    tool = minimized("index-from-earlier-kernel")
    before = tool.json("show", "last")
    with sqlite3.connect(tool.home / "crashtool.db") as db:
        db.execute("UPDATE reports SET received = ?", (int(time.time()) - 100 * 24 * 60 * 60,))

    server = serve(tool=tool)
    wait_for(lambda: "pruned" in server.log.read_text())
    after = tool.json("show", "last")
    assert (before["content"], after["content"]) == ("data", "source")
    assert (after["reproducer"], after["programs"]) == (before["reproducer"], before["programs"])
    tool.run("replay", "last", "--reproducer", status=1)
