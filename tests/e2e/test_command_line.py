"""Help, the verbs that only read, and how mistakes and damage are met."""
import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.paths import BUILD, CRASHTOOL, FIXTURES, ROOT

CRASH = "index-from-earlier-kernel"
VERBS_WITH_AN_ID = ["show", "replay", "minimize", "triage", "debug", "rm"]


def verbs(tool):
    return re.findall(r"^  (\w+)  ", tool.run("help").stdout, re.MULTILINE)


def one_line(done):
    assert done.returncode != 0
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


def test_the_version_is_shown(tool):
    assert re.fullmatch(r"crashtool \d+\.\d+\.\d+\n", tool.run("--version").stdout)


def test_every_verb_has_help_with_an_example(tool):
    assert len(verbs(tool)) >= 15
    for verb in verbs(tool):
        text = tool.run("help", verb).stdout
        assert re.search(rf"Example:\n  .*crashtool {verb}\b", text)
        assert tool.run(verb, "--help").stdout == text


def test_help_wraps_its_paragraph(tool):
    paragraph = tool.run("help", "replay").stdout.split("\n\n")[2].splitlines()
    assert len(paragraph) > 1 and max(map(len, paragraph)) < 80


def test_the_command_reference_is_current(tool):
    reference = (ROOT / "docs/reference/commands.md").read_text()
    assert reference.endswith(tool.run("describe", "markdown").stdout), "run `make reference`"


@pytest.mark.parametrize("arguments, advice", [
    (["shwo"], "crashtool help"),
    (["show"], "usage: crashtool show"),
    (["list", "--newest"], "crashtool help list"),
    (["list", "--since", "soon"], "7d"),
    (["list", "-n", "-1"], "negative"),
    (["show", "last"], "crashtool run"),
])
def test_a_mistake_gets_one_line_of_advice(tool, arguments, advice):
    assert advice in one_line(tool.run(*arguments, status=None))


@pytest.mark.parametrize("verb", VERBS_WITH_AN_ID)
def test_a_wrong_id_gets_one_line(crashed, verb):
    tool = crashed(CRASH)
    assert "no report 'xyz'" in one_line(tool.run(verb, "xyz", status=None))
    assert len(tool.json("list")) == 1


def test_an_unusable_home_gets_one_line(tool):
    tool.home.write_text("not a folder")
    assert "CRASHTOOL_HOME" in one_line(tool.run("list", status=None))
    assert tool.home.read_text() == "not a folder"


def test_a_damaged_database_is_left_alone(tool):
    tool.home.mkdir()
    (tool.home / "crashtool.db").write_text("no database " * 100)
    assert "move it aside" in one_line(tool.run("list", status=None))
    assert (tool.home / "crashtool.db").read_text() == "no database " * 100


def test_a_damaged_report_gets_one_line(crashed):
    tool = crashed(CRASH)
    with closing(sqlite3.connect(tool.home / "crashtool.db")) as db, db:
        db.execute("UPDATE blobs SET data = substr(data, 1, length(data) / 2)")

    assert "damaged" in one_line(tool.run("show", "last", status=None))
    assert len(tool.json("list")) == 1


def test_a_damaged_file_in_the_spool_is_kept_aside(crashed):
    tool = crashed(CRASH)
    (tool.home / "spool" / "0123456789ab.crash").write_text("half a report")

    assert "damaged" in tool.run("list").stderr
    assert tool.run("list").stderr == ""
    assert (tool.home / "spool" / "0123456789ab.crash.unread").read_text() == "half a report"


def test_show_opens_with_what_a_maintainer_wants(crashed):
    tool = crashed(CRASH)
    text = tool.run("show", "last").stdout
    opening = "\n".join(text.splitlines()[:20])

    assert text.startswith("SIGSEGV in kernel deposit\n")
    for fact in ["PoCL", f"{CRASH}.c:", "global 1024, local 64", "global uint *", "mass"]:
        assert fact in opening
    assert "atomic_add(&mass[cell], amount);" in text
    assert "start_thread" not in text and "\033" not in text
    assert "libc.so" in tool.run("show", "--all", "last").stdout


def test_show_folds_the_interpreter(crashed):
    text = crashed("sampler-bad-handle").run("show", "last").stdout
    assert "in the Python interpreter" in text
    assert "describe at sampler-bad-handle.py:" in text
    assert "_PyEval" not in text


def test_list_filters_and_rm_removes(crashed):
    tool = crashed(CRASH)
    tool.run("import", FIXTURES / "traces" / "gdb-bt.goto-into-barrier-loop.txt")
    pasted, captured = tool.json("list")
    assert (pasted["origin"], captured["origin"]) == ("pasted", "captured")

    assert tool.json("list", "-n", "1") == [pasted]
    assert tool.json("list", "--bucket", captured["bucket"][:8]) == [captured]
    assert tool.json("list", "--since", "2999-01-01") == []
    assert "no report matches" in tool.run("list", "--since", "2999-01-01").stderr
    assert len(tool.json("buckets", "--since", "7d")) == 2

    tool.run("rm", "last")
    assert tool.json("list") == [captured]
    assert [bucket["report"] for bucket in tool.json("buckets")] == [captured["id"]]


def test_the_same_crash_is_one_bucket_and_a_like_one_another(crashed, crashes):
    tool = crashed(CRASH)
    tool.record(*crashes.command(CRASH), env={"POCL_CACHE_DIR": str(tool.folder / "elsewhere")})
    assert [bucket["count"] for bucket in tool.json("buckets")] == [2]

    # The same kernel name, signal and stack, but another bug.
    (tool.folder / "other.cl").write_text(
        "kernel void locate(global float2 *points, global uint *cell_of) {}\n"
        "kernel void deposit(global uint *cell_of, global uint *mass) { mass[1L << 34] = 1; }\n")
    tool.record(*crashes.command(CRASH), env={"KERNEL_FILE": "other.cl"})
    assert [bucket["count"] for bucket in tool.json("buckets")] == [1, 2]


def test_the_home_is_private(crashes, tool):
    tool.record(*crashes.command("null-build-options"), preexec_fn=lambda: os.umask(0))
    assert len(tool.json("list")) == 1
    for path in [tool.home, tool.home / "spool", tool.home / "crashtool.db"]:
        assert path.stat().st_mode & 0o077 == 0


def test_a_full_standard_output_is_an_error(crashed):
    tool = crashed(CRASH)
    with open("/dev/full", "w") as full:
        done = subprocess.run([CRASHTOOL, "show", "last"], env=tool.env, stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "cannot write" in done.stderr


def checks(tool, **options):
    return {check["name"]: check for check in tool.json("doctor", **options)}


@pytest.mark.oclgrind
def test_doctor_finds_this_machine_fit(tool):
    found = checks(tool)
    for name in ["home", "recorder", "loader", "drivers", "checker", "ptrace", "sandbox"]:
        assert found[name]["health"] == "ok", found[name]


def test_doctor_says_how_to_mend_a_machine_without_drivers_and_sandbox(tool):
    (tool.folder / "empty").mkdir()
    bare = {"OCL_ICD_VENDORS": str(tool.folder / "empty"), "PATH": str(tool.folder / "empty")}
    found = checks(tool, env=bare, status=1)

    assert found["drivers"]["health"] == "failed" and "pocl" in found["drivers"]["remedy"]
    assert "bubblewrap" in found["sandbox"]["remedy"]
    assert "install gdb" in tool.run("doctor", env=bare, status=1).stdout


def test_doctor_notices_a_loader_without_layers(tool):
    tool.execute("cc", "-shared", "-xc", "/dev/null", "-o", "libOpenCL.so.1", status=0)
    loader = checks(tool, env={"LD_LIBRARY_PATH": str(tool.folder)}, status=None)["loader"]
    assert loader["health"] == "warning" and "crashtool run" in loader["remedy"]


def test_doctor_notices_forbidden_ptrace(tool):
    # A process can have one tracer only.
    done = tool.execute("strace", "-f", "-o", "/dev/null", "-e", "trace=none", CRASHTOOL, "doctor",
                        env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "ptrace_scope" in done.stdout


def test_the_demo_ends_with_a_mail_and_a_reproducer(tool):
    scratch = tool.folder / "demo"
    done = tool.execute(ROOT / "examples" / "demo", BUILD, scratch, status=0)

    assert "count_brightness" in (scratch / "crash.eml").read_text()
    assert "`.x` of element 3953" in " ".join(done.stdout.split())
    assert "crashtool run -- ./your-program" in done.stdout
    tool.execute("cc", scratch / "repro.c", "-o", "repro", "-lOpenCL", status=0)
    tool.execute("./repro", status=-11)
    assert not tool.home.exists()
