"""`check` and `compare` on CUDA, through the device ptx."""
import re
import sys

import pytest

from support.cuda import ON_PTX, PLANTED, PROGRAMS, RECORDED, planted_mistakes

GATHER = [sys.executable, PROGRAMS / "gather_ptx.py"]
MISTAKES = planted_mistakes()
SOME = ["no_guard", "dynamic_shared", "scan_in_place", "barrier_in_if"]
CHOICES = [pytest.param(SOME, marks=pytest.mark.slow, id="some"),
           pytest.param(list(MISTAKES), marks=pytest.mark.exhaustive, id="all")]


def test_a_sound_program_has_no_finding(tool):
    done = tool.run("check", *ON_PTX, "--", *GATHER, "sound")

    assert "2540 2550" in done.stdout
    assert "1 of 1 launches, with all their 256 threads" in done.stdout


def test_a_stored_report_is_checked_and_its_finding_replays(tool):
    tool.record(*GATHER, "bad", flags=ON_PTX, status=1)
    finding, = tool.json("check", "last", status=1)

    assert (finding["rule"], finding["kernel"], finding["work_item"]) == ("bad-access", "gather",
                                                                          [130])
    assert tool.json("replay", finding["id"], status=None)[0]["outcome"] == "reproduced"


def test_a_kernel_that_ptx_cannot_run_is_not_called_clean(tool):
    done = tool.run("check", *ON_PTX, "--", *GATHER, "lacking", status=125)

    assert "Not covered" in done.stdout


def test_a_device_is_only_for_a_command(tool):
    assert "is for a command" in tool.run("check", *ON_PTX, "last", status=125).stderr


def test_ptx_alone_has_nothing_to_be_compared_with(tool):
    tool.record(*GATHER, "bad", flags=ON_PTX, status=1)

    assert "takes two devices" in tool.run("compare", *ON_PTX, "last", status=125).stdout


@pytest.mark.slow
def test_a_difference_between_a_gpu_and_ptx_is_put_down_to_its_race(tool):
    tool.run("import", RECORDED / "reported" / "race.crash")
    found = tool.json("triage", "last", "--no-minimize", "--no-experiments")

    assert (found["rule"], found["blame"]) == ("data-race", "application")
    assert re.search(r"out\[0\] is 0 on ptx [\d.]+, where 2 is expected", found["cause"])
    assert found["replays"][0]["outcome"] == "reproduced"


@pytest.mark.parametrize("kernels", CHOICES)
def test_each_planted_mistake_is_found_once_at_its_line(tool, pycuda, kernels):
    findings = tool.json("check", *ON_PTX, "--", pycuda, PLANTED, "wrong", *kernels, status=1)

    assert [(each["kernel"], each["rule"], each["location"]["line"]) for each in findings] == [
        (kernel, *MISTAKES[kernel]) for kernel in kernels]
    assert not any("work-item" in each["text"] for each in findings)


@pytest.mark.parametrize("kernels", CHOICES)
def test_the_same_kernels_are_clean_once_mended(tool, pycuda, kernels):
    assert tool.json("check", *ON_PTX, "--", pycuda, PLANTED, "sound", *kernels) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("kernel", ["row_below", "shared_halo", "tree_sum", "two_barriers"])
def test_a_finding_is_a_report_that_triage_explains(tool, pycuda, kernel):
    finding, = tool.json("check", *ON_PTX, "--", pycuda, PLANTED, "wrong", kernel, status=1)
    found = tool.json("triage", finding["id"], "--no-minimize")

    assert (found["rule"], found["blame"]) == (MISTAKES[kernel][0], "application")
    assert found["replays"][0]["outcome"] == "reproduced"


@pytest.mark.exhaustive
def test_the_kernels_of_libraries_are_clean(tool, pycuda):
    program = PROGRAMS / "library_kernels.py"
    assert tool.json("check", *ON_PTX, "--", pycuda, program, "got.npz", "0", "1") == []
