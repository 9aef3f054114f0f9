"""What the recorder keeps: each part of the API, long runs, large data and bad pointers."""
import json
import os
import re
import shutil
import subprocess

import pytest

from support.drivers import driver_settings, has_pocl_3_1
from support.faults import trace_text
from support.paths import APPS, RECORDER, ROOT

PARTS = """sub-buffer hidden map rect fill host-pointer arguments image image-write image-map
    image-fill coarse-svm fine-svm linked-svm out-of-order old-event callback thread clone linked
    headers binary""".split()
MIB = 1 << 20


@pytest.fixture
def record(tool, crashes):
    """record(NAME, ARGUMENT...) runs that program, which must crash, and gives its report."""
    def run(name, *arguments, **how):
        done = tool.record(*crashes.command(name), *arguments, **how)
        assert "saved as report" in done.stderr, done.stdout + done.stderr
        return tool.json("show", "last")
    return run


def notes(report):
    return " ".join(report["notes"])


def bytes_by_exactness(report):
    """Exact, inexact, read late and missing."""
    said = re.search(r"Of the bytes given[^.]*", notes(report))
    return [int(number) for number in re.findall(r"\d+", said[0])] if said else None


def assert_replays(tool, env=None):
    rows = tool.json("replay", "last", "--runs", "1", status=None, env=env)
    assert [row["outcome"] for row in rows] == ["reproduced"], json.dumps(rows)


# ---- Coverage

needs_pocl_3_1 = pytest.mark.skipif(not has_pocl_3_1(),
                                    reason="the tour crashes in clEnqueueSVMUnmap on PoCL 6.0")


@needs_pocl_3_1
def test_every_part_of_the_api_replays(tool, record):
    report = record("tour-of-the-api", 0, *PARTS, "foreign")
    assert report["kernel"] == "trap"
    assert "clSetContentSizeBufferPoCL and clEnqueueNativeKernel" in notes(report)
    assert "checkpoint" not in notes(report)
    assert_replays(tool)


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["pocl-3.1", "pocl-7.1", "intel"])
def test_every_part_of_the_api_survives_a_checkpoint(tool, record, driver):
    settings = driver_settings(driver)
    parts = PARTS + ["il"] if driver == "intel" else PARTS
    report = record("tour-of-the-api", 30000, *parts, env={**settings, "CRASHTOOL_BUDGET": "8M"})
    assert "starts at a checkpoint" in notes(report)
    assert bytes_by_exactness(report) is None
    assert_replays(tool, settings)


@needs_pocl_3_1
def test_objects_and_contents_survive_a_checkpoint(tool, record):
    report = record("tour-of-the-api", 30000, "sub-buffer", "hidden", "coarse-svm", "old-event",
                    "clone", env={"CRASHTOOL_BUDGET": "8M"})
    assert "starts at a checkpoint" in notes(report)
    assert_replays(tool)


def test_no_data_keeps_neither_contents_nor_scalars(tool, record):
    magic = (0x5eed1234).to_bytes(4, "little")
    tour = ("tour-of-the-api", 0, "map", "fill", "arguments", "fine-svm", "hidden")

    def holds_magic():
        tool.run("export", "last", "--format", "report", "-o", "last.crash")
        unpacked = subprocess.run(["tar", "-xOf", tool.folder / "last.crash"], check=True,
                                  capture_output=True).stdout
        return magic in unpacked or magic.hex().encode() in unpacked

    record(*tour)
    assert holds_magic()
    report = record(*tour, flags=["--no-data"])
    assert report["kernel"] == "trap"
    assert "were not recorded" in notes(report)
    assert not holds_magic()


# ---- Cached binaries

@pytest.mark.slow
def test_a_cached_binary_gets_its_source_back_and_minimizes(tool, record):
    assert "cached binary" not in notes(record("array-take-wild-index"))
    assert "cached binary" in notes(record("array-take-wild-index"))
    assert "clCreateProgramWithBinary" not in trace_text(tool)

    minimized = tool.json("minimize", "last")
    assert "take" in minimized["source"]
    assert minimized["tokens_after"] < minimized["tokens_before"]


@pytest.mark.slow
def test_pyopencls_cache_gives_the_source_of_a_run_that_was_not_recorded(tool, crashes, record):
    tool.execute(*crashes.command("array-take-wild-index"))
    assert "cached binary" in notes(record("array-take-wild-index"))
    shutil.rmtree(tool.folder / "cache")
    assert_replays(tool)


def test_a_binary_with_no_source_ties_the_report_to_its_driver(tool, record):
    tool.home.mkdir()
    (tool.home / "sources").write_text("a file, so that no source can be kept here")
    assert "tied to this driver" in notes(record("tour-of-the-api", 0, "binary"))


# ---- Bad pointers

def test_bad_pointers_that_the_driver_refuses_change_nothing(tool, crashes):
    plain = tool.execute(*crashes.command("bad-pointers"))
    recorded = tool.record(*crashes.command("bad-pointers"))
    assert len(plain.stdout.split()) == 18
    assert (recorded.stdout, recorded.returncode) == (plain.stdout, plain.returncode)
    assert tool.json("show", "last")["call"] == "clCreateKernel"


@pytest.mark.parametrize("call, when", [
    ("clSetKernelArg", ["late"]),
    ("clCreateProgramWithSource", []),
    pytest.param("clSetKernelArg", [], marks=pytest.mark.slow),
    pytest.param("clEnqueueNDRangeKernel", [], marks=pytest.mark.slow),
    pytest.param("clEnqueueNDRangeKernel", ["late"], marks=pytest.mark.slow),
    pytest.param("clCreateBuffer", [], marks=pytest.mark.slow),
    pytest.param("clGetMemObjectInfo", [], marks=pytest.mark.slow),
    pytest.param("clWaitForEvents", [], marks=pytest.mark.slow),
])
def test_a_bad_pointer_faults_in_the_driver_and_replays(tool, record, call, when):
    report = record("bad-pointers", call, *when)
    modules = [os.path.basename(frame["module"] or "") for frame in report["frames"]]
    first = next(module for module in modules if not module.startswith("libc.so"))
    assert report["call"] == call
    assert not first.startswith("libcrashtool"), modules
    assert_replays(tool)


# ---- Long runs and large data

@pytest.mark.slow
@pytest.mark.parametrize("budget", [{}, {"CRASHTOOL_BUDGET": "32M"}], ids=["default", "32M"])
def test_a_fault_after_a_long_run_replays(tool, record, budget):
    report = record("late-fault-after-long-run", env=budget)
    assert report["kernel"] == "walk"
    assert "starts at a checkpoint" in notes(report)
    assert bytes_by_exactness(report) is None
    assert len(trace_text(tool).splitlines()) < 5000
    assert_replays(tool)


@pytest.mark.slow
def test_memory_stays_within_the_budget(tool, crashes):
    def peak(*prefix):
        command = [*prefix, *crashes.command("data-at-the-end"), "launches", 200000]
        return int(tool.execute(*command, status=0).stdout.split()[1]) * 1024

    tool.execute(*crashes.command("data-at-the-end"), "short", 1, status=0)
    recorded = peak("env", "CRASHTOOL_BUDGET=8M", f"OPENCL_LAYERS={RECORDER}")
    assert recorded - peak() < 10 * MIB


def test_contents_that_do_not_fit_are_read_after_the_fault(tool, record):
    report = record("data-at-the-end", "uploads", 2, "crash", env={"CRASHTOOL_BUDGET": "16M"})
    exact, inexact, late, _ = bytes_by_exactness(report)
    assert 0 < exact < MIB and inexact == 0 and late >= 64 * MIB
    assert_replays(tool)


@pytest.mark.slow
@pytest.mark.parametrize("work, rounds", [("launches", 50000), ("large", 5), ("uploads", 20)])
def test_each_measured_loop_replays_with_default_settings(tool, record, work, rounds):
    assert record("data-at-the-end", work, rounds, "crash")["kernel"] == "blend"
    assert_replays(tool)


@pytest.mark.slow
def test_exact_keeps_every_upload(tool, record):
    report = record("data-at-the-end", "uploads", 6, "crash", flags=["--exact"])
    assert bytes_by_exactness(report) is None
    assert_replays(tool)


# ---- The launch at fault

@pytest.mark.parametrize("before, is_exact", [(10, True), (3000, False)])
def test_the_report_names_the_launch_at_fault_with_thousands_behind(tool, record, before, is_exact):
    fault = record("fault-ahead-of-the-queue", before)["fault"]
    calls = [json.loads(line) for line in trace_text(tool).splitlines()]
    launches = [call["began"] for call in calls if call.get("call") == "clEnqueueNDRangeKernel"]
    earliest = fault["earliest_call_number"] or fault["call_number"]

    assert len(launches) == before + 1 + 2000
    assert earliest <= launches[before] <= fault["call_number"]
    window = launches.index(fault["call_number"]) - launches.index(earliest) + 1
    assert window <= (1 if is_exact else 127)


# ---- Threads

@pytest.mark.slow
def test_thread_sanitizer_finds_no_race_in_the_recorder(tool):
    recorder = tool.folder / "build" / "lib" / "libcrashtool.so"
    tool.execute("make", "-C", ROOT, "-j2", f"BUILD={tool.folder}/build", "CFLAGS=-O1 -g",
                 "SANITIZE_RECORDER=-fsanitize=thread", recorder, env={"MAKEFLAGS": ""}, status=0)
    tool.execute("cc", "-g", "-fsanitize=thread", APPS / "threads-on-a-null-driver.c", "-o",
                 "threads", status=0)

    done = tool.execute("setarch", "-R", "./threads", recorder, env={"CRASHTOOL_BUDGET": "8M"})
    assert done.returncode == 0 and "ThreadSanitizer" not in done.stderr, done.stderr
    assert int(done.stdout) > 0, "no checkpoint was made"
