"""A replay passes only where the work at fault ran on its data."""
import pytest

from support.handmade import (IN_KERNEL, SIGSEGV, TRIPWIRE, Handmade, add_driver, ints, pointer,
                              replay)

ONCE = ("--runs", 1)
COPYING = TRIPWIRE + "kernel void copy(global int *from, global int *to) { *to = *from; }"


def doubt(tool, *flags):
    row = replay(tool, *ONCE, *flags, status=125)
    assert row["outcome"] == "inconclusive", row
    return row["detail"]


def write(trace, buffer, exactness, contents=None):
    source = {**pointer(trace.region(4), 4, contents), "exactness": exactness}
    trace.clEnqueueWriteBuffer(buffer=buffer, blocking=1, size=4, pointer=source)


def fault_at(call, place="kernel"):
    return {"signal": SIGSEGV, "place": place, "call": call["call"], "call_number": call["began"]}


def test_crash_outside_opencl_is_skipped_by_bisect_and_stored(crashed):
    tool = crashed("null-build-options")
    assert doubt(tool) == "the crash lies outside OpenCL"
    assert "inconclusive" in tool.run("show", "last").stdout


def test_report_recorded_without_data(tool, crashes):
    tool.record(*crashes.command("index-from-earlier-kernel"), flags=["--no-data"])
    assert "data is missing" in doubt(tool)


@pytest.mark.parametrize("exactness, reason", [
    ("missing", "data is missing"), ("read-late", "after the fault"), ("inexact", "writing it")])
def test_doubtful_bytes_are_followed_through_copies_and_launches(tool, exactness, reason):
    trace = Handmade()
    first, second, third = trace.buffer(4), trace.buffer(4), trace.buffer(4)
    write(trace, first, exactness)
    trace.clEnqueueCopyBuffer(**{"from": first, "to": second, "size": 4})
    trace.launch(trace.kernel("copy", COPYING), second, third)
    trace.store(tool, fault_at(trace.trip_on(third, 42)))
    assert reason in doubt(tool, "--device", "oclgrind")


def test_missing_bytes_that_never_reach_the_launch_do_not_matter(tool):
    trace = Handmade()
    unrelated, overwritten = trace.buffer(4), trace.buffer(4)
    write(trace, unrelated, "missing")
    write(trace, overwritten, "missing")
    write(trace, overwritten, "exact", ints(7))
    trace.store(tool, fault_at(trace.trip_on(overwritten, 42)))
    replay(tool, *ONCE, "--device", "oclgrind", status=0)


def test_fix_passes_where_the_incomplete_data_brings_the_fault(tool):
    trace = Handmade()
    buffer = trace.buffer(4)
    write(trace, buffer, "missing")
    trace.store(tool, fault_at(trace.trip_on(buffer, 0)))
    (tool.folder / "fixed.cl").write_text(TRIPWIRE.replace("got == wanted", "got == 1"))
    replay(tool, *ONCE, "--source", "fixed.cl", status=0)


def test_crash_of_the_compiler_needs_no_data(tool):
    trace = Handmade()
    buffer = trace.buffer(4)
    write(trace, buffer, "missing")
    trace.store(tool, fault_at(trace.trip_on(buffer, 42), "compiler"), content="source")
    replay(tool, *ONCE, "--device", "oclgrind", status=0)


@pytest.mark.parametrize("fault, reason", [
    ({**IN_KERNEL, "kernel": "absent"}, "no launch of absent"),
    ({"signal": SIGSEGV, "place": "call", "call": "clFlush"}, "not in the trace"),
    ({"signal": 6, "place": "heap"}, "may lie outside OpenCL"),
])
def test_trace_without_the_work_at_fault(tool, fault, reason):
    assert reason in doubt(Handmade().store(tool, fault), "--device", "oclgrind")


@pytest.mark.slow
@pytest.mark.parametrize("name, driver, reason", [
    ("host-array-as-kernel-argument", "pocl-7.1", "no memory object in clSetKernelArg"),
    ("released-event-in-wait-list", "intel", "a released object in clEnqueueNDRangeKernel"),
])
def test_trace_that_ends_before_this_driver_would_fail(crashed, name, driver, reason):
    tool = crashed(name)
    add_driver(tool, driver)
    assert reason in doubt(tool, "--device", driver)
