"""However crashtool ends, no scratch folder stays and nothing that it started runs on."""
import contextlib
import os
import select
import signal
import subprocess
from pathlib import Path

import pytest

from support.handmade import IN_KERNEL, Handmade, endless
from support.paths import CRASHTOOL
from support.service import wait_for

# Like a real one, it leaves the work to a child.
STUCK_COMPILER = """#!/bin/sh
sleep 1000 &
echo $! > {folder}/compiler.part && mv {folder}/compiler.part {folder}/compiler
wait
"""


def children(process):
    return [int(word) for word in
            Path(f"/proc/{process}/task/{process}/children").read_text().split()]


def cleaner_of(process):
    return next(child for child in children(process.pid)
                if Path(f"/proc/{child}/comm").read_text() == "crashtool-clean\n")


@pytest.fixture
def scratch(tool):
    folder = tool.folder / "tmp"
    folder.mkdir()
    tool.env["TMPDIR"] = str(folder)
    return folder


@contextlib.contextmanager
def stuck_export(tool):
    """Gives an export whose compiler is at work, and a function that tells whether that ended."""
    (tool.folder / "bin").mkdir()
    compiler = tool.folder / "bin" / "cc"
    compiler.write_text(STUCK_COMPILER.format(folder=tool.folder))
    compiler.chmod(0o755)

    Handmade().store(tool)
    with subprocess.Popen([CRASHTOOL, "export", "last", "--format", "c", "--no-sandbox"],
                          env={**tool.env, "PATH": f"{compiler.parent}:{tool.env['PATH']}"},
                          stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_for((tool.folder / "compiler").exists)
            with open(os.pidfd_open(int((tool.folder / "compiler").read_text()))) as handle:
                yield process, lambda: bool(select.select([handle], [], [], 0)[0])
        finally:
            process.kill()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_ended_export_leaves_neither_folder_nor_compiler(tool, scratch, ending):
    with stuck_export(tool) as (process, compiler_ended):
        assert list(scratch.glob("*/repro.c"))
        os.killpg(process.pid, ending)
        process.communicate()
        assert process.returncode == -ending
        assert list(scratch.iterdir()) == []
        wait_for(compiler_ended)


def test_next_verb_removes_what_was_abandoned_and_nothing_in_use(tool, scratch):
    with stuck_export(tool) as (process, compiler_ended):
        tool.run("list")
        assert list(scratch.glob("*/repro.c")) and not compiler_ended()

        os.kill(cleaner_of(process), signal.SIGKILL)
        process.kill()
        process.communicate()
        assert list(scratch.glob("*/repro.c"))

        tool.run("list")
        assert list(scratch.iterdir()) == []
        wait_for(compiler_ended)


def test_folders_of_other_hosts_stay_and_those_of_earlier_boots_go(tool, scratch):
    with stuck_export(tool) as (process, _):
        _, machine, boot, _ = next(scratch.iterdir()).name.split("-")
        process.kill()
        process.communicate()

    other_host = scratch / f"crashtool-00000000-{boot}-aaaaaa"
    running_twin = scratch / f"crashtool-{machine}-00000000-bbbbbb"
    earlier_boot = scratch / f"crashtool-{machine}-00000000-cccccc"
    for folder in other_host, running_twin, earlier_boot:
        folder.mkdir()
    for folder in other_host, earlier_boot:
        os.utime(folder, (0, 0))

    tool.run("list")
    assert set(scratch.iterdir()) == {other_host, running_twin}


@pytest.mark.parametrize("ending", [pytest.param("time limit", marks=pytest.mark.slow),
                                    "killed server"])
def test_ended_job_leaves_no_folder(tool, scratch, serve, ending):
    server = serve("--jobs", 1, "--job-timeout", 2 if ending == "time limit" else 600, tool=tool)
    report = tool.folder / "endless.crash"
    endless().save(report, {**IN_KERNEL, "kernel": "spin"})
    server.send(report.read_bytes())
    wait_for(lambda: list(scratch.glob("*/vendors")))

    if ending == "time limit":
        wait_for(lambda: "time limit" in str(server.get("jobs")))
        server.stop()
    else:
        server.stop(signal.SIGKILL)
    wait_for(lambda: not list(scratch.iterdir()))
