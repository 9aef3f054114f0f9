"""The server's jobs on a real Slurm of two nodes."""
import re
import shutil
import signal

import pytest

from support.drivers import icd_file
from support.paths import FIXTURES
from support.service import made_up_report, wait_for
from support.slurm import Slurm

CPU = "[device pocl]\npartition = lab\nconstraint = cpu\n"
CHECKER = "[device oclgrind]\nconstraint = checker\n"


@pytest.fixture(scope="module")
def cluster():
    slurm = Slurm()
    try:
        slurm.start()
        yield slurm
    finally:
        slurm.stop()


@pytest.fixture
def farm(cluster, serve, tool):
    """farm(DEVICES) starts a server whose jobs go to those devices of the cluster."""
    def start(devices, command=None):
        tool.env.update(cluster.settings)
        server = serve(tool=tool)
        server.stop()

        server.farm_file = tool.folder / "farm.conf"
        server.farm_file.write_text(f"[farm]\nserver = {server.url}\n"
                                    + (f"command = {command}\n" if command else "") + devices)
        server.options = ["--farm", str(server.farm_file)]
        return server.start()

    yield start
    cluster.cancel_all()


def waiting_command(tool):
    """Stands in for crashtool on the nodes: it notes its token, and waits to be let go."""
    path = tool.folder / "wait"
    path.write_text(f'#!/bin/sh\ncd {tool.folder}\necho "$CRASHTOOL_TOKEN" >>tokens\n'
                    "until [ -e go ]; do sleep 0.2; done\n")
    path.chmod(0o755)
    return path


def tokens(tool, count):
    path = tool.folder / "tokens"
    wait_for(lambda: path.exists() and len(path.read_text().split()) >= count)
    return path.read_text().split()


@pytest.mark.slow
def test_a_report_is_triaged_on_the_nodes_and_retested_on_a_new_device(farm):
    server = farm(CPU)
    report = server.send((FIXTURES / "format-1" / "report.crash").read_bytes())["id"]

    replays, triage = server.finished_jobs(2)
    assert (replays["state"], triage["state"], triage["device"]) == ("done", "done", "pocl")
    assert "pocl: running on east" in replays["progress"]

    view = server.get(f"reports/{report}")
    assert view["blame"] == "application" and "histogram" in view["reproducer"]["source"]
    assert [(row["device"], row["outcome"]) for row in view["replays"]] == [("pocl", "reproduced")]
    assert view["export_checks"][0]["result"]["outcome"] == "reproduced"

    server.farm_file.write_text(server.farm_file.read_text() + CHECKER)
    retest = server.finished_jobs(3)[-1]
    assert "oclgrind: running on west" in retest["progress"]
    assert server.get(f"reports/{report}")["replays"][0]["outcome"] == "flagged"


@pytest.mark.exhaustive
def test_a_driver_that_is_upgraded_on_the_nodes_is_noticed(farm, minimized, tool):
    minimized("index-from-earlier-kernel")
    tool.run("import", FIXTURES / "format-1" / "report.crash")
    tool.run("minimize", "last")
    reports = [row["id"] for row in tool.json("list")]
    for report in reports:
        tool.run("triage", report, "--no-experiments")

    server = farm("recheck = 5\n" + CPU)
    server.finished_jobs()
    shutil.copy(icd_file("pocl-7.1"), tool.folder / "vendors/pocl.icd")

    def versions(report):
        return {row["device"]: row["version"] for row in server.get(f"reports/{report}")["replays"]}

    for report in reports:
        wait_for(lambda: versions(report).items() >= {("pocl", "7.1"), ("pocl@3.1", "3.1")})


@pytest.mark.slow
def test_a_token_is_good_for_one_attempt_at_one_job(farm, tool):
    server = farm(CPU, waiting_command(tool))
    report = server.send(made_up_report())["id"]
    [token] = tokens(tool, 1)
    wanted = {"kind": "minimize", "report": report}
    other = server.request("POST", "jobs", wanted, status=202).json["id"]

    server.request("GET", "jobs/1/report", token=token, status=200)
    damaged = {"reproducer": {"lines": "e30K"}}
    server.request("POST", "jobs/1/findings", damaged, token=token, status=400)
    for path in [f"jobs/{other}/report", f"reports/{report}", "buckets"]:
        server.request("GET", path, token=token, status=403)
    server.request("POST", "reports", made_up_report(), token=token, status=403)

    server.request("DELETE", "jobs/1", status=200)
    server.request("GET", "jobs/1/report", token=token, status=401)
    tokens(tool, 2)  # The node has one CPU, so Slurm's first job must have been cancelled.


@pytest.mark.slow
def test_a_lost_job_is_retried_and_then_shown_as_failed(farm, cluster, tool):
    server = farm(CPU, waiting_command(tool))
    server.send(made_up_report())

    for attempt in [1, 2]:
        tokens(tool, attempt)
        cluster.run("scancel", *cluster.jobs("RUNNING"))
    tokens(tool, 3)
    cluster.run("scontrol", "update", f"JobId={cluster.jobs('RUNNING')[0]}", "EndTime=now+2")

    wait_for(lambda: server.get("jobs/1")["state"] == "failed")
    job = server.get("jobs/1")
    assert job["attempts"] == 3
    assert re.fullmatch(r"Slurm job \d+ on pocl ended as TIMEOUT", job["problem"])


@pytest.mark.slow
def test_a_job_outlives_the_server(farm, tool):
    # A user's defaults for Slurm's commands must neither hold the queue up nor hide the job.
    tool.env.update(SBATCH_WAIT="1", SQUEUE_NAMES="another")
    server = farm(CPU, waiting_command(tool))
    server.send(made_up_report())
    tokens(tool, 1)
    wait_for(lambda: server.get("jobs/1")["handle"])

    server.stop(signal.SIGKILL)
    (tool.folder / "go").touch()
    job = server.start().finished_jobs(2)[0]
    assert (job["state"], job["attempts"]) == ("done", 1)


@pytest.mark.slow
def test_a_device_that_slurm_refuses_holds_up_no_other(farm):
    server = farm(CPU + "[device h100]\ngres = gpu:h100:1\n")
    server.send(made_up_report())

    replays, triage = server.finished_jobs(2)
    assert replays["problem"] == "Slurm refused the job for h100"
    assert "h100: sbatch failed" in replays["progress"]
    assert (triage["state"], triage["device"]) == ("done", "pocl")


@pytest.mark.parametrize("text, reason", [
    (CPU, "needs server=URL"),
    ("[farm]\nserver = http://127.0.0.1:1\n", "at least one [device NAME]"),
    ("[device pocl]\npartiton = lab\n", "[device pocl]: there is no setting 'partiton'"),
    ("[farm]\nrecheck = daily\n", "recheck takes a number of seconds"),
    ("[pocl]\n", "a section is"),
    ("[farm]\nserver = http://head.example\n" + CPU, "put allow-http=yes in [farm]"),
    ("[farm]\nserver = http://head.example\nallow-http = maybe\n" + CPU, "not yes or no"),
])
def test_a_wrong_farm_file_gets_one_line(tool, text, reason):
    (tool.folder / "farm.conf").write_text(text)
    [line] = tool.run("serve", "--farm", "farm.conf", status=1).stderr.splitlines()
    assert reason in line
