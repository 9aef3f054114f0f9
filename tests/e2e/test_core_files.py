"""`import` reads core files: for their stacks, and for the journal of a recorded process."""
import shutil
import subprocess
from pathlib import Path

import pytest

from support.faults import only_report
from support.paths import CRASHTOOL, RECORDER
from support.tool import Tool

PROGRAM = "index-from-earlier-kernel"


def kernel_dumps_here():
    return Path("/proc/sys/kernel/core_pattern").read_text().startswith("core")


def dump(tool, command, by, env=None):
    if by == "gdb":
        tool.execute("gdb", "-batch", "-ex", "run", "-ex", "gcore core", "--args", "env",
                     *(f"{name}={value}" for name, value in (env or {}).items()), *command)
    elif kernel_dumps_here():
        tool.execute("sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", *command, env=env)
    else:
        pytest.skip("this system hands cores to a program, or puts them in another folder")
    return next(tool.folder.glob("core*"))


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory, crashes):
    """Another home, with the core of a copy of the program that has been moved since."""
    tool = Tool(tmp_path_factory.mktemp("elsewhere"))
    shutil.copy(crashes.command(PROGRAM)[0], tool.folder / "deposit")
    tool.core = dump(tool, ["./deposit"], "kernel" if kernel_dumps_here() else "gdb")
    tool.program = (tool.folder / "deposit").rename(tool.folder / "moved")
    yield tool
    tool.core.unlink()


def functions(report):
    return {frame["function"] for thread in report["threads"] for frame in thread["frames"]}


@pytest.mark.parametrize("by", ["kernel", "gdb"])
def test_a_core_joins_its_captured_twin_and_has_its_findings(tool, crashes, minimized, by):
    minimized(PROGRAM)
    cause = tool.json("triage", "last", "--no-minimize", "--no-experiments")["cause"]
    twin = tool.json("show", "last")
    core = dump(tool, crashes.command(PROGRAM), by)

    imported = tool.json("import", core)[0]
    core.unlink()
    report = tool.json("show", imported["id"])
    assert (report["kernel"], report["bucket"]) == ("deposit", twin["bucket"])
    assert report["fault"]["has_address"] and "main" in functions(report)
    assert len(report["threads"]) == len(twin["threads"])
    assert (report["cause"], report["cause_from"]) == (cause, twin["id"])
    assert report["location"] == twin["location"]
    assert report["reproducer"]["source"] == twin["reproducer"]["source"]
    assert tool.json("triage", imported["id"])["cause"] == cause

    reply = tool.run("export", imported["id"], "--format", "mail").stdout
    assert "Could you" not in reply and "int main" in reply


@pytest.mark.parametrize("by", ["kernel", "gdb"])
def test_the_core_of_a_recorded_process_gives_a_full_report(tool, crashes, tmp_path, by):
    user = Tool(tmp_path / "user")
    core = dump(user, crashes.command(PROGRAM), by, {"OPENCL_LAYERS": str(RECORDER)})

    tool.run("import", core)
    report = only_report(tool)
    assert (report["kernel"], report["content"]) == ("deposit", "data")
    assert tool.json("replay", "last", status=1)[0]["outcome"] == "reproduced"
    assert [row["is_new"] for row in tool.json("import", core)] == [False]
    assert [row["id"] for row in user.json("list")] == ([report["id"]] if by == "kernel" else [])
    core.unlink()


@pytest.mark.parametrize("packer", ["zstd", "lz4", "xz", "gzip"])
def test_a_compressed_core_is_the_same_report(tool, elsewhere, packer):
    with open(tool.folder / "packed", "wb") as packed:
        subprocess.run([packer, "-0c" if packer == "xz" else "-1c", elsewhere.core],
                       stdout=packed, check=True)

    first, second = tool.json("import", "packed", elsewhere.core)
    assert first["title"] == "SIGSEGV in kernel deposit"
    assert (second["id"], second["is_new"]) == (first["id"], False)


def test_a_core_may_come_through_a_pipe(tool, elsewhere):
    tool.execute("sh", "-c", 'cat "$0" | "$1" import', elsewhere.core, CRASHTOOL, status=0)

    assert only_report(tool)["kernel"] == "deposit"


def test_a_program_that_is_not_here_is_asked_for(tool, elsewhere):
    without = tool.json("show", tool.json("import", elsewhere.core)[0]["id"])
    tool.run("rm", without["id"])
    tool.run("import", elsewhere.core, "--executable", elsewhere.program)

    assert "main" not in functions(without) and "--executable" in " ".join(without["notes"])
    assert "main" in functions(only_report(tool))


def test_what_is_no_whole_core_is_refused_with_the_reason(tool, elsewhere):
    with open(elsewhere.core, "rb") as core:
        (tool.folder / "short").write_bytes(core.read(200))

    def refusal(*arguments):
        return tool.run("import", *arguments, status=1).stderr

    assert "is not the build of" in refusal(elsewhere.core, "--executable", "/bin/sh")
    assert "not a core file" in refusal(elsewhere.program)
    assert "cut short" in refusal("short")
    assert tool.json("list") == []
