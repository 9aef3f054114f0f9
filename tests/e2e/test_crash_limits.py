"""Many crashes, a full disk or a broken installation neither lose a crash silently nor hang."""
import re
import shutil
import subprocess
import time

import pytest

from support.faults import ABRT, SEGV, api_corners, built, endings, only_report, recorded
from support.paths import BUILD, RECORDER


def test_a_crash_loop_is_cut_off_and_counted(tool, crashes):
    recorded(tool, "run", endings(crashes), "write_badly", status=SEGV)
    ledger = tool.home / "recent-crashes"
    head, booking = ledger.read_text().splitlines(keepends=True)
    ledger.write_text(head + booking * 100)

    for count in (1, 2):
        done = recorded(tool, "layer", endings(crashes), "write_badly", status=SEGV)
        assert f"{count} not saved so far: the limit is 100 reports of one crash" in done.stderr
    assert len(tool.json("list")) == 1

    recorded(tool, "run", endings(crashes), "abort")
    assert "2 crashes before this one were counted but not saved." in tool.json(
        "show", "last")["notes"]


@pytest.mark.exhaustive
@pytest.mark.timeout(3600)
def test_each_of_a_thousand_crashes_in_a_row_is_stored_or_counted(tool, crashes):
    program = api_corners(tool, crashes)
    for _ in range(1000):
        done = recorded(tool, "layer", program, "only_abort", status=ABRT)

    stored = len(tool.json("list", "-n", "1000"))
    counted = int(re.search(r"(\d+) not saved so far", done.stderr)[1])
    assert (stored, counted) == (100, 900)


def test_past_the_days_bytes_a_report_is_saved_without_its_trace(tool, crashes):
    tool.home.mkdir()
    (tool.home / "recent-crashes").write_text(f"{int(time.time())} {2 << 30} 0123456789ab\n")
    tool.record(endings(crashes), "write_badly", status=SEGV)

    report = only_report(tool)
    assert (report["content"], report["frames"][0]["function"]) == ("stack", "write_badly")


@pytest.mark.parametrize("count", [6, pytest.param(50, marks=pytest.mark.slow)])
def test_programs_that_crash_at_once_give_a_report_each(tool, crashes, count):
    settings = {**tool.env, "OPENCL_LAYERS": str(RECORDER)}
    processes = [subprocess.Popen([endings(crashes), "write_badly"], env=settings)
                 for _ in range(count)]

    assert [process.wait() for process in processes] == [SEGV] * count
    assert len(tool.json("list", "-n", "100")) == count


def test_a_full_disk_gets_one_line_and_no_file(tool, crashes):
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--size", 1 << 20, "--tmpfs", tool.home]
    if not shutil.which("bwrap") or tool.execute(*sandbox, "true").returncode != 0:
        pytest.skip("bubblewrap cannot mount a small disk here")

    script = (f"head -c 2M /dev/zero >{tool.home}/filler 2>/dev/null; "
              f"OPENCL_LAYERS={RECORDER} {endings(crashes)} write_badly; echo $?; "
              f"ls {tool.home}/spool")
    done = tool.execute(*sandbox, "sh", "-c", script)
    assert done.stdout == "139\n"
    assert "no report" in done.stderr and "is nearly full" in done.stderr


@pytest.mark.parametrize("way", ["run", "layer"])
def test_an_unusable_home_gets_one_line(tool, crashes, way):
    tool.home.write_text("a file in the way")
    done = recorded(tool, way, endings(crashes), "write_badly", status=SEGV)

    assert len(done.stderr.splitlines()) == 1
    assert "no report" in done.stderr and str(tool.home) in done.stderr


def test_a_missing_handler_is_admitted(tool, crashes):
    alone = shutil.copy(RECORDER, tool.folder)
    done = tool.execute(endings(crashes), "write_badly", env={"OPENCL_LAYERS": alone}, status=SEGV)

    assert "no report" in done.stderr and "crashtool-handler" in done.stderr


def test_without_the_tool_the_notice_names_the_reports_file(tool, crashes):
    for folder in ("lib", "libexec"):
        shutil.copytree(BUILD / folder, tool.folder / "prefix" / folder)
    recorder = tool.folder / "prefix" / "lib" / RECORDER.name
    done = tool.execute(endings(crashes), "write_badly", status=SEGV,
                        env={"OPENCL_LAYERS": str(recorder), "PATH": str(tool.folder)})

    [file] = (tool.home / "spool").iterdir()
    assert done.stderr.endswith(f". Its file is {file}\n")


def copy_with_handler(tool, script):
    """An installation whose handler is that shell script."""
    prefix = tool.folder / "prefix"
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, prefix / folder)
    handler = prefix / "libexec" / "crashtool" / "crashtool-handler"
    handler.parent.mkdir(parents=True)
    handler.write_text(f"#!/bin/sh\n{script}\n")
    handler.chmod(0o755)
    return prefix / "bin" / "crashtool"


@pytest.mark.parametrize("script", ["exit 1", pytest.param("exec sleep 600",
                                                           marks=pytest.mark.slow)])
def test_run_makes_the_report_when_the_handler_fails_or_sticks(tool, crashes, script):
    crashtool = copy_with_handler(tool, script)
    tool.execute(crashtool, "run", endings(crashes), "write_badly", status=SEGV, timeout=300)

    assert only_report(tool)["frames"][0]["function"] == "write_badly"


def test_reports_are_private_and_go_to_the_home_named_at_the_start(tool, crashes):
    tool.execute(built(crashes, "inlined.cpp", "-O0", "-lOpenCL"), status=SEGV, umask=0,
                 env={"OPENCL_LAYERS": str(RECORDER), "CRASHTOOL_HOME": tool.home.name})

    only_report(tool)
    for path in [tool.home, tool.home / "spool", tool.home / "crashtool.db"]:
        assert path.stat().st_mode & 0o077 == 0, path
