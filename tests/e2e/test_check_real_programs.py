"""`crashtool check` on packaged libraries: no false finding, and each planted fault found."""
import sys

import pytest

from support.real_faults import REAL_FAULTS, real_program

# Races that these libraries really have, each read in its source.
TRUE_FINDINGS = {
    # One work-item reads what others stored in a buffer, after a barrier for local memory only.
    "pyopencl-sort": {("data-race", "scan_lev1")},
    # The next row is stored in local memory while the last is still being read from there.
    "silx-median": {("data-race", "medfilt2d")},
}
IN_CI = ["clfft-distance", "ffmpeg-line"]
RUNNABLE = [name for name, fault in REAL_FAULTS.items() if not fault.driver and not fault.hangs]


def cases(in_ci):
    return [pytest.param(name, marks=pytest.mark.slow if name in in_ci else pytest.mark.exhaustive)
            for name in RUNNABLE]


@pytest.mark.parametrize("name", cases(IN_CI))
def test_an_unharmed_library_has_only_its_true_findings(crashes, tool, name):
    command, env = real_program(crashes, name, tool, harmed=False)
    expected = TRUE_FINDINGS.get(name, set())
    findings = tool.json("check", "--", *command, env=env, status=int(bool(expected)))
    assert {(each["rule"], each["kernel"]) for each in findings} == expected


@pytest.mark.parametrize("name", cases(["ffmpeg-line"]))
def test_a_planted_fault_is_found(crashes, tool, name):
    command, env = real_program(crashes, name, tool)
    findings = tool.json("check", "--", *command, env=env, status=1)
    assert ("bad-access", REAL_FAULTS[name].kernel) in [
        (each["rule"], each["kernel"]) for each in findings]


ONLY_ON_A_DRIVER = """
import numpy as np, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(cl.create_some_context(False))
cl.Program(queue.context, '''#ifdef __SPIR__
#error not for a simulator
#endif
kernel void fill(global int *data) {
    data[get_global_id(0)] = 1;
}''').build().fill(queue, (1001,), None, array.zeros(queue, 1000, "i").data).wait()
"""


@pytest.mark.slow
def test_guard_pages_alone_give_the_line_where_the_checker_cannot_run(tool):
    finding, = tool.json("check", "--", sys.executable, "-c", ONLY_ON_A_DRIVER, status=1)
    assert (finding["location"]["line"], finding["work_item"]) == (5, [1000])

    triaged = tool.json("triage", "--no-experiments", finding["id"])
    assert [row["result"]["outcome"] for row in triaged["export_checks"]] == ["reproduced"]
