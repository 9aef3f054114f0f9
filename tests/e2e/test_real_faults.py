"""Triage of faults in the real kernels of packaged libraries."""
import re

import pytest

from support.real_faults import REAL_FAULTS, capture_real_fault, exported_files, real_program

MOST_TOKENS = 80
MOST_BYTES = 8192

# Between them, each way to a small reproducer. The others are minimized by `make test-exhaustive`.
MINIMIZED = ["clblast-gemm-offset", "opencv-umat", "pyfai-csr", "spirv"]


def assert_right_answer(tool, fault):
    shown = tool.json("show", "last")
    cause = tool.json("triage", "last", "--no-minimize", "--no-experiments")["cause"]
    assert shown["blame"] == "application", cause
    assert shown["work_item"] is not None, cause
    for word in [fault.kernel, *fault.named]:
        assert re.search(rf"(?<!\w){re.escape(word)}(?!\w)", cause), cause

    location = shown["location"]
    if fault.statement:
        assert fault.statement in location["statement"], location
    if fault.place:
        assert (location["file"].split("/")[-1], location["line"]) == fault.place


def assert_small_reproducer(tool, fault, found):
    result = tool.json("show", "last")["reproducer"]
    assert result["finished"] and result["tokens_after"] <= MOST_TOKENS, result["source"]
    assert result["tokens_after"] < result["tokens_before"]
    if fault.heart:
        assert re.search(fault.heart, result["source"], re.DOTALL), result["source"]

    assert [check["result"]["outcome"] for check in found["export_checks"]] == ["reproduced"]
    files = exported_files(tool)
    assert list(files) == ["repro.c"] and files["repro.c"] < MOST_BYTES


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in REAL_FAULTS if name not in MINIMIZED])
def test_the_answer_is_right(crashes, tool, name):
    capture_real_fault(crashes, name, tool).run("triage", "last", "--no-minimize",
                                                "--no-experiments")
    assert_right_answer(tool, REAL_FAULTS[name])


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=pytest.mark.slow if name in MINIMIZED else pytest.mark.exhaustive)
    for name in REAL_FAULTS])
def test_the_answer_is_right_and_the_reproducer_small(crashes, tool, name):
    found = capture_real_fault(crashes, name, tool).json("triage", "last", "--no-experiments")
    assert_right_answer(tool, REAL_FAULTS[name])
    assert_small_reproducer(tool, REAL_FAULTS[name], found)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", REAL_FAULTS)
def test_unharmed_program_ends_well(crashes, tool, name):
    command, env = real_program(crashes, name, tool, harmed=False)
    tool.record(*command, env=env, status=0)
    assert tool.json("list") == []
