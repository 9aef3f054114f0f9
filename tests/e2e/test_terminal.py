"""Options as people type them, and messages that name their cause."""
import gzip
import subprocess

import pytest

from support.cuda import RECORDED
from support.paths import CRASHTOOL

REPORT = RECORDED / "pycuda.crash"


@pytest.mark.parametrize("words", [["-n1"], ["-n=1"], ["-n", "1"], ["--lines", "1"], ["--lines=1"]])
def test_the_usual_spellings_of_a_number(tool, words):
    tool.run("import", REPORT, RECORDED / "numba.crash")

    assert tool.run("list", *words, "--json").stdout.count('"title"') == 1


def test_a_programs_own_words_stay_as_they_are(tool):
    assert tool.run("run", "-dptx", "printf", "%s,", "-dx", "-n5").stdout == "-dx,-n5,"


@pytest.mark.parametrize("change, cause", [
    (lambda whole, plain: whole[:3000], "cut short after 3000 bytes"),
    (lambda whole, plain: b"", "it is empty"),
    (lambda whole, plain: plain[512:].split(b"\0")[0], "one part of an unpacked report"),
    (lambda whole, plain: plain, None),
    (lambda whole, plain: gzip.compress(whole), "gunzip")])
def test_a_mishandled_report_file_is_read_or_its_fault_named(tool, change, cause):
    plain = subprocess.check_output(["zstd", "-dc", REPORT])
    (tool.folder / "x.crash").write_bytes(change(REPORT.read_bytes(), plain))

    done = tool.run("import", "x.crash", status=1 if cause else 0)
    assert cause in done.stderr if cause else "device fault in kernel gather" in done.stdout


def test_a_report_that_is_removed_during_its_triage(tool):
    tool.run("import", REPORT)
    with subprocess.Popen([CRASHTOOL, "triage", "last"], env=tool.env, text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as triage:
        triage.stderr.readline()
        tool.run("rm", "last")
        said = triage.stderr.read()

    assert triage.returncode == 1 and "was removed meanwhile" in said


def test_a_read_only_home_can_be_read(tool):
    tool.run("import", REPORT)
    frozen = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tool.home, tool.home, CRASHTOOL]
    if tool.execute(*frozen, "--version").returncode != 0:
        pytest.skip("bubblewrap cannot make a folder read-only here")

    for verb in ["list"], ["buckets"], ["show", "last"], ["export", "last", "--format", "markdown"]:
        assert "kernel gather" in tool.execute(*frozen, *verb, status=0).stdout
    assert "is read-only" in tool.execute(*frozen, "rm", "last", status=1).stderr
