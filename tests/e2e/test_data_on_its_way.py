"""Data that reaches a kernel past the copies made at calls is right, or is said to be inexact."""
import signal

import pytest

from support.drivers import driver_settings
from support.exports import run_export
from support.faults import trace_text


@pytest.fixture
def record(tool, crashes):
    """record(WAY) captures the program, and gives the report's notes."""
    def run(way, **how):
        tool.record(*crashes.command("data-on-its-way"), way, **how)
        report = tool.json("show", "last")
        assert report["kernel"] == "mark"
        return " ".join(report["notes"])
    return run


def outcome(tool):
    return tool.json("replay", "last", "--runs", "1", status=None)[0]["outcome"]


def test_small_inputs_are_read_at_the_fault_where_their_history_is_lost(tool, record):
    assert "Inputs of the launch at fault were read after the fault" in record("stream")
    assert '"is_added":true' in trace_text(tool)
    assert outcome(tool) == "reproduced"


def test_a_write_gets_its_bytes_from_the_unfinished_read_before_it(tool, record):
    assert "inexact" not in record("relay")
    assert outcome(tool) == "reproduced"
    assert run_export(tool, "c").returncode == -signal.SIGSEGV


def test_a_write_that_a_read_fills_in_part_is_inexact(record):
    assert "8 inexact" in record("partial-relay")


@pytest.mark.parametrize("way, is_exact", [
    ("store-then-launch", False),
    ("store-then-wait", True),
    ("store-behind-event", False),
    ("failed-unmap", True),
])
def test_a_store_of_the_host_reaches_the_replay(tool, record, way, is_exact):
    assert ("inexact" not in record(way)) == is_exact
    assert outcome(tool) == "reproduced"


def test_a_checkpoint_tells_of_callbacks_that_it_drops(record):
    notes = record("callback", env={"CRASHTOOL_BUDGET": "8M"})
    assert "Callbacks from before the checkpoint were still to come" in notes


@pytest.mark.slow
def test_a_checkpoint_tells_of_a_pipe_that_it_empties(record):
    notes = record("pipe", env={**driver_settings("intel"), "CRASHTOOL_BUDGET": "8M"})
    assert "The packets that it held then are missing" in notes
