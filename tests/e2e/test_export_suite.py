"""A regression suite, run as its reader would: elsewhere, with no crashtool."""
import re
import shutil
import signal
import subprocess

import pytest

from support.cuda import RECORDED, cuda_toolkit
from support.drivers import driver_settings
from support.handmade import IN_KERNEL, Handmade, endless, ints
from support.paths import APPS, BUILD
from support.service import made_up_report, wait_for

PLAIN_PATH = {"PATH": "/usr/bin:/bin"}
SOURCE = "kernel void put(global int *out, int far)\n{\n    out[(long)far << 36] = 1;\n}\n"
MENDED = SOURCE.replace("(long)far << 36", "0")


def store_wild_write(tool, kernel="put"):
    """The id of its bucket."""
    trace = Handmade()
    trace.launch(trace.kernel("put", SOURCE), trace.buffer(4, ints(0)), 1)
    trace.clFinish(queue=trace.queue)
    return trace.store(tool, IN_KERNEL | {"kernel": kernel}).json("list")[0]["bucket"]


def export(tool, *options, folder="my suite", **how):
    return tool.run("export", "--format", "suite", "-o", folder, *options, **how)


def run(tool, *options, status, env=None, folder="my suite"):
    """What it printed, and each test's result by its bucket."""
    done = tool.execute(tool.folder / folder / "run", *options, status=status,
                        env=PLAIN_PATH | (env or {}))
    results = re.findall(r"(?m)^(PASS|FAIL|SKIP) (\w+)", done.stdout)
    return done.stdout + done.stderr, {bucket: result for result, bucket in results}


def test_a_test_fails_until_the_bug_is_mended(tool):
    bucket = store_wild_write(tool)
    export(tool)
    shutil.rmtree(tool.home)
    assert not shutil.which("crashtool", path=PLAIN_PATH["PATH"])

    output, results = run(tool, status=1)
    assert results == {bucket: "FAIL"} and "died of SIGSEGV" in output

    (tool.folder / "put.cl").write_text('#include "body.cl"\n// Defines put().\n')
    (tool.folder / "body.cl").write_text(SOURCE)
    assert "died of SIGSEGV" in run(tool, "--source", "put.cl", status=1)[0]
    (tool.folder / "body.cl").write_text(MENDED)
    output, results = run(tool, "--source=put.cl", "--device", "portable", bucket[:4], status=0)
    assert results == {bucket: "PASS"} and "not been seen to fail" not in output
    assert output.endswith("1 passed, 0 failed, 0 skipped\n")


def test_a_hang_meets_the_time_limit_and_ends_with_the_script(tool):
    endless().store(tool, {"kind": "hang", "place": "kernel", "kernel": "spin"})
    export(tool, "--no-check")
    assert "did not end within 2 seconds" in run(tool, "--timeout", 2, status=1)[0]

    scratch = tool.folder / "scratch"
    scratch.mkdir()
    script = subprocess.Popen([tool.folder / "my suite/run"], env=tool.env | {"TMPDIR": scratch})
    wait_for(lambda: list(scratch.glob("*/cache")))
    script.send_signal(signal.SIGTERM)
    assert script.wait() == 143 and not list(scratch.iterdir())


def test_what_cannot_run_is_named_and_is_no_pass(tool):
    (tool.folder / "stack.crash").write_bytes(made_up_report())
    tool.run("import", "stack.crash")
    bare, = (bucket["id"] for bucket in tool.json("buckets"))
    whole = store_wild_write(tool)
    assert f"{bare} is skipped: no reproducer" in export(tool, "--no-check").stderr

    (tool.folder / "vendors/pocl.icd").unlink()
    output, results = run(tool, status=77)
    assert results == {bare: "SKIP", whole: "SKIP"}
    assert "holds no calls" in output and "no opencl device" in output
    assert run(tool, "--strict", bare, status=1)[1] == {bare: "FAIL"}

    for options, complaint in [(["--device", "abacus"], "no device matches"), (["zz"], "no test"),
                               (["--timeout", "soon"], "whole number"), (["--source"], "a file")]:
        assert complaint in run(tool, *options, status=2)[0]


def test_buckets_are_chosen_by_id_and_by_filter_also_on_a_server(serve):
    server = serve()
    tool = server.tool
    old, first, second = (server.send(made_up_report(kernel, time=time))
                          for kernel, time in [("a", 1000), ("b", 1700000000), ("c", 1700000001)])
    server.request("PATCH", f"buckets/{first['bucket']}", {"state": "fixed"}, status=200)

    def assert_holds(*receipts):
        found = {path.name[:12] for path in tool.folder.glob("suite/tests/*")}
        assert found == {receipt["bucket"] for receipt in receipts}
        assert set(run(tool, status=77, folder="suite")[1]) == found
        shutil.rmtree(tool.folder / "suite")

    for options, chosen in [([], [old, first, second]), (["-n", 1], [second]),
                            ([old["id"], old["bucket"], "--bucket", first["bucket"][:8]],
                             [old, first]),
                            (["--since", "2020-01-01"], [first, second]),
                            (["--state", "fixed"], [first])]:
        export(tool, *options, folder="suite")
        assert_holds(*chosen)

    archive = server.request("GET", f"suite?state=open&ids={old['id']},{first['id']}", status=200)
    subprocess.run(["tar", "--zstd", "-x"], input=archive.body, cwd=tool.folder, check=True)
    assert_holds(old)
    server.request("GET", "suite?blame=driver", status=404)

    assert "no bucket matches" in export(tool, "--blame", "driver", status=1).stderr
    assert "zz" in export(tool, "zz", status=1).stderr
    assert "not empty" in export(tool, folder="home", status=1).stderr
    assert "-o" in tool.run("export", "--format", "suite", status=2).stderr
    assert "--format suite" in tool.run("export", "last", "-f", "c", "-n", 1, status=2).stderr


def test_a_reports_text_stays_text(tool):
    touch = f"touch {tool.folder}/owned"
    bucket = store_wild_write(tool, f"../$({touch})`{touch}`'\"\x1b[2J\nbuild: {touch}\nskip: *")
    export(tool, "--no-check")
    test, = (tool.folder / "my suite/tests").iterdir()
    assert re.fullmatch(r"[\w-]{13,60}", test.name)

    output, results = run(tool, status=1)
    assert results == {bucket: "FAIL"} and "died of SIGSEGV" in output
    assert "\x1b" not in output and not (tool.folder / "owned").exists()


@pytest.mark.exhaustive
def test_a_cuda_test_needs_a_driver_and_fails_on_one(tool):
    toolkit = {"CUDA_HOME": str(cuda_toolkit())}
    tool.run("import", RECORDED / "runtime.crash")
    export(tool, "--no-check")

    on_ptx = toolkit | {"LD_LIBRARY_PATH": str(BUILD / "lib/crashtool/ptx")}
    assert "returned 700" in run(tool, "--device", "cuda:0", status=1, env=on_ptx)[0]
    hidden = toolkit | {"CUDA_VISIBLE_DEVICES": ""}
    assert "no cuda device" in run(tool, status=77, env=hidden)[0]


@pytest.mark.exhaustive
def test_a_drivers_crash_passes_on_a_driver_without_it(tool, crashes):
    other = driver_settings("intel")
    for program in "goto-into-barrier-loop", "host-array-as-kernel-argument":
        tool.record(*crashes.command(program), env=driver_settings("pocl-3.1"))
    tool.run("triage", "last")
    export(tool)

    assert "0 passed, 2 failed" in run(tool, status=1, env=driver_settings("pocl-3.1"))[0]
    output, _ = run(tool, status=0, env=other)
    assert "2 passed" in output and "refuses the invalid call of clSetKernelArg" in output

    (tool.folder / "own.cl").write_text("kernel void amplify(global float *data) {}")
    assert "exported with --whole" in run(tool, "--source", "own.cl", status=0, env=other)[0]
    export(tool, "--whole", "last", folder="whole")
    assert "source: " in run(tool, "--source", "own.cl", status=1, folder="whole")[0]


@pytest.mark.exhaustive
def test_a_finding_that_ends_no_run_fails_under_oclgrind(tool):
    shutil.copy(APPS / "silent/mistakes.cl", tool.folder)
    tool.execute("cc", "-w", APPS / "silent/mistakes.c", "-o", "mistakes", "-lOpenCL", status=0)
    tool.run("check", "--", "./mistakes", "unset_flag", "past_row", "misuse_mapped", status=1)
    export(tool)

    output, results = run(tool, status=1)
    assert sorted(results.values()) == ["FAIL", "FAIL", "SKIP"]
    assert "oclgrind finds a fault" in output and "only `crashtool check`" in output

    source = tool.folder / "mistakes.cl"
    source.write_text(source.read_text().replace("int is_odd;", "int is_odd = 0;"))
    assert "1 passed, 1 failed" in run(tool, "--source", source, status=1)[0]
