"""`crashtool debug`, with the real gdb."""
import re

import pytest

from support.drivers import has_pocl_3_1
from support.handmade import IN_KERNEL, Handmade, add_driver, ints


def debug(tool, *commands, flags=()):
    arguments = [word for command in commands for word in ("-ex", command)]
    done = tool.run("debug", "last", *flags, "--", "-batch", *arguments)
    return done.stdout + done.stderr


@pytest.mark.skipif(not has_pocl_3_1(), reason="a later PoCL may optimize the variables away")
def test_it_stops_at_the_faulting_line_with_the_source_listed(crashed):
    said = debug(crashed("index-from-earlier-kernel"), "info args", "print i")
    assert re.search(r"#\d .*deposit.* at program\d+\.cl:\d+\n\d+\s+.*mass\[", said), said
    assert "$1 = 613" in said
    assert "kernel void deposit" in said and re.search(r"^mass = 0x", said, re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["pocl-3.1", "pocl-7.1", "intel"])
def test_break_stops_at_the_entry_of_the_launch_at_fault(tool, driver):
    add_driver(tool, driver)
    trace = Handmade()
    tripwire, buffer = trace.kernel("tripwire"), trace.buffer(4, ints(3))
    launches = [trace.launch(tripwire, buffer, wanted)["began"] for wanted in range(5)]
    trace.store(tool, {**IN_KERNEL, "earliest_call_number": launches[0],
                       "call_number": launches[-1]})

    said = debug(tool, "print wanted", flags=["--break", "--device", driver])
    assert "$1 = 3" in said and "trip(data[0], wanted);" in said and "SIGSEGV" not in said


def test_fault_outside_a_kernel_stops_at_the_fault(crashed):
    said = debug(crashed("sampler-bad-handle"))
    assert "SIGSEGV" in said and re.search(r"#0 .*clGetSamplerInfo", said)


@pytest.mark.slow
def test_rejected_call_stops_just_after_it(crashed):
    said = debug(crashed("image-write-rejected"), "info program")
    assert "clEnqueueWriteImage returned CL_INVALID_VALUE" in said and "It stopped" in said


@pytest.mark.slow
def test_hang_is_interrupted(crashed):
    said = debug(crashed("user-event-never-set"))
    assert "clEnqueueReadBuffer" in said and re.search(r"#\d+ .*libpocl", said)


def test_break_needs_a_launch(tool):
    Handmade().store(tool, {"signal": 11, "place": "call"})
    assert "--break needs" in tool.run("debug", "last", "--break", status=1).stderr
