"""A reproducer has its original's bug, and no other."""
import math
import re
import struct

import pytest

from support.handmade import IN_KERNEL, Handmade, ints, replay

pytestmark = pytest.mark.slow

STRICT = ["--env", "OCLGRIND_UNINITIALIZED=1", "--env", "OCLGRIND_DATA_RACES=1"]


def floats(*numbers):
    return struct.pack(f"{len(numbers)}f", *numbers)


def minimize(tool, trace, launch, **fault):
    trace.clFinish(queue=trace.queue, entry={"ended": 0})
    trace.store(tool, {**fault, "place": "kernel", "call_number": launch["began"]})
    return tool.json("minimize", "last")["source"]


def test_a_hang_stays_in_its_loop_which_still_ends_on_ordinary_values(tool):
    # The negative of the least int is that int again.
    source = """
        kernel void mirror(global const float *places, global int *out)
        {
            int at = convert_int_sat(places[0]);
            int bounces = 0;
            do {
                at = at < 0 ? -(uint)at : at - 8;
                bounces++;
            } while (at < 0 || at >= 8);
            out[0] = at + bounces;
        }"""
    trace = Handmade()
    launch = trace.launch(trace.kernel("mirror", source), trace.buffer(4, floats(-math.inf)),
                          trace.buffer(4, ints(0)))
    reduced = minimize(tool, trace, launch, kind="hang", kernel="mirror")
    assert "convert_int_sat" in reduced and "bounces" not in reduced
    assert re.search(r"do\s+at = at < 0 \? -\(uint\) ?at : at - 8;\s+while", reduced)


def test_a_nan_that_an_earlier_kernel_casts_to_an_index_stays(tool):
    source = """
        kernel void share(global const float *parts, global int *bins)
        {
            bins[0] = (int)(3 * parts[0] / parts[0]);
        }

        kernel void tally(global const int *bins, global int *counts)
        {
            counts[bins[0]] = 1;
        }"""
    trace = Handmade()
    share = trace.kernel("share", source)
    tally = trace.kernel("tally", program=trace.calls[-1]["arguments"]["program"])
    bins = trace.buffer(4)
    trace.launch(share, trace.buffer(4, floats(0)), bins)
    launch = trace.launch(tally, bins, trace.buffer(16, bytes(16)))

    reduced = minimize(tool, trace, launch, **IN_KERNEL, kernel="tally")
    assert re.search(r"bins\[0\] = .*/ parts\[0\]", reduced) and "counts[bins[0]]" in reduced
    assert replay(tool, "--reproducer", "--device", "oclgrind", *STRICT)["outcome"] == "passed"
