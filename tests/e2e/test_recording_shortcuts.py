"""The recorder's quick ways leave the trace that the slow one would, on a driver that does nothing.
"""
import hashlib
import json

import pytest

from support.drivers import idle_driver_settings
from support.faults import trace_text
from support.paths import ROOT

MIB = 1 << 20


@pytest.fixture
def record(tool, crashes):
    """record(NAME, ARGUMENT...) gives what that program printed, and its trace's lines."""
    folder = crashes.once("idle-driver", lambda made: idle_driver_settings(made / "driver"))

    def run(name, *arguments, budget="256M"):
        done = tool.record(*crashes.command(name), *arguments,
                           env={"OCL_ICD_VENDORS": str(folder / "driver"),
                                "CRASHTOOL_BUDGET": budget})
        assert "saved as report" in done.stderr, done.stderr
        return done.stdout.splitlines(), list(map(json.loads, trace_text(tool).splitlines()))
    return run


def calls_of(trace, name):
    return [line for line in trace if line.get("call") == name]


# ---- Loops

def argument_text(arguments, objects):
    value = arguments.get("value")
    if not value:
        return f"local{arguments['size']}"
    if "object" in value:
        return f"buffer{objects[value['object']]['size']}"
    return value["hex"] if "hex" in value else value["text"].encode().hex()


def launches_of(trace):
    """As loops-that-vary.c prints them."""
    objects = {line["object"]["id"]: line["object"] for line in trace if "object" in line}
    sites = [line["site"]["frames"] for line in trace if "site" in line and "call" not in line]
    bound = {}
    for call in (line for line in trace if "call" in line and "ended" in line):
        given = call.get("arguments", {})
        if call["call"] == "clSetKernelArg" and not call.get("status"):
            bound[given["kernel"]["object"], given["index"]] = argument_text(given, objects)
        if call["call"] != "clEnqueueNDRangeKernel":
            continue

        frames = sites[call["site"] - 1]
        kernel = given["kernel"]["object"]
        if frames[0]["function"] == "launch_from":
            words = [objects[kernel]["address"], objects[given["queue"]["object"]]["address"],
                     frames[1]["line"], given["global"][0], call.get("status", 0),
                     int("object" in given.get("event", {})),
                     *(bound[kernel, index] for index in range(4))]
            yield from [" ".join(map(str, words))] * (1 + call.get("repeats", 0))


@pytest.mark.parametrize("way", ["alone", "in-turns"])
def test_every_launch_has_its_own_arguments_range_and_site(record, way):
    printed, trace = record("loops-that-vary", way, 4000, "abort")
    assert list(launches_of(trace)) == printed


@pytest.mark.parametrize("way, rounds, budget", [
    ("alone", 60000, "4M"), ("alone", 60000, "64M"), ("in-turns", 60000, "16M"),
    ("forked", 3000, "256M")])
def test_launches_are_right_after_a_checkpoint_or_a_fork(record, way, rounds, budget):
    printed, trace = record("loops-that-vary", way, rounds, "abort", budget=budget)
    launches = list(launches_of(trace))
    assert 0 < len(launches) < len(printed)
    assert launches == printed[-len(launches):]


def test_a_checkpoint_reads_a_buffer_on_the_queue_that_used_it_last(record):
    """The program checks that itself, and else exits with no report."""
    _, trace = record("loops-that-vary", "steadily", 1000000, "abort", budget="4M")
    assert trace[0]["calls_before"] > 0


def test_a_thread_may_call_while_another_is_in_a_long_loop(record):
    printed, trace = record("loops-that-vary", "together", 60000, "abort", budget="64M")
    launches = list(launches_of(trace))
    assert launches
    for kernel in {launch.split()[0] for launch in launches}:
        own = [launch for launch in launches if launch.startswith(kernel)]
        assert own == [line for line in printed if line.startswith(kernel)][-len(own):]


@pytest.mark.parametrize("how, name, parameter", [
    ("argument", "clSetKernelArg", "value"), ("range", "clEnqueueNDRangeKernel", "global")])
def test_a_crash_in_a_call_like_the_last_shows_its_own_pointer(tool, record, how, name, parameter):
    printed, trace = record("loops-that-vary", "alone", 2000, how)
    assert tool.json("show", "last")["call"] == name
    assert "ended" not in trace[-1] and trace[-1]["arguments"][parameter]["kind"] == "wild"
    assert list(launches_of(trace)) == printed


def test_each_cuda_launch_has_its_own_arguments(tool):
    workloads = ROOT / "tests/bench/workloads"
    tool.execute("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1",
                 workloads / "idle_cuda_driver.c", "-o", "libcuda.so.1", status=0)
    tool.execute("cc", workloads / "idle_launches.c", "libcuda.so.1", f"-Wl,-rpath,{tool.folder}",
                 "-o", "launches", status=0)
    tool.record("./launches", flags=["--always"], env={"CRASHTOOL_BUDGET": "16M"}, status=0)

    launches = calls_of(map(json.loads, trace_text(tool).splitlines()), "cuLaunchKernel")
    counts = [int.from_bytes(bytes.fromhex(call["arguments"]["arguments"][3]["hex"]), "little")
              for call in launches]
    assert counts and counts == list(range(2000000 - len(counts), 2000000))


# ---- Contents

def digest(size):
    return hashlib.sha256((bytes(range(1, 252)) * (size // 251 + 1))[:size]).hexdigest()


@pytest.mark.parametrize("way, size, exactness", [
    ("after", 5 * MIB + 3, None), ("after", 9 * MIB + 3, None), ("jump", 9 * MIB, None),
    ("during", 9 * MIB, "read-late")])
def test_large_contents_are_those_at_the_call(record, way, size, exactness):
    _, trace = record("large-contents", way, size)
    contents = calls_of(trace, "clCreateBuffer")[-1]["arguments"]["host_ptr"]
    assert (contents["blob"], contents.get("exactness")) == (digest(size), exactness)


@pytest.mark.parametrize("way, size, signal", [("hole", 9 * MIB, "SIGSEGV"),
                                               ("guarded", 100, "SIGABRT")])
def test_unreadable_contents_are_recorded_as_such(tool, record, way, size, signal):
    _, trace = record("large-contents", way, size)
    assert calls_of(trace, "clCreateBuffer")[-1]["arguments"]["host_ptr"]["kind"] == "wild"
    assert signal in tool.json("show", "last")["title"]
