"""Triage of the real libraries' faults: its time, its reproducer, and how it keeps a time limit.

FAULTS="NAME..." picks some. DRIVERS=all registers the extra drivers too, which each get a replay.
"""
import os
import tempfile
import time
from pathlib import Path

import pytest

from support.crashes import Crashes
from support.drivers import EXTRA_DRIVERS
from support.handmade import add_driver
from support.real_faults import REAL_FAULTS, capture_real_fault, exported_files
from support.timed_triage import timed_triage
from support.tool import Tool

OTHER_DRIVERS = ["pocl-5.0", "pocl-7.1", "intel", "rusticl"]
LIMITED = "clfft-distance"
LIMITS = [4, 8, 12]
ROW = "{:<22} {:>7} {:>7} {:>7} {:>9} {:>7} {:>6} {:>7} {:>6}"


def prepared(crashes, name, folder):
    tool = capture_real_fault(crashes, name, Tool(folder))
    for driver in OTHER_DRIVERS if os.environ.get("DRIVERS") == "all" else []:
        if driver != REAL_FAULTS[name].driver and (EXTRA_DRIVERS / driver).exists():
            add_driver(tool, driver)
    tool.run("devices")
    return tool


def measure(crashes, name, folder):
    tool = prepared(crashes, name, folder)
    triage = timed_triage(tool)
    replay = triage.seconds_until("diagnosing")
    cause = triage.seconds_until("the cause")
    result = triage.findings["reproducer"]
    files = exported_files(tool)
    print(ROW.format(name, f"{replay:.1f}", f"{cause:.1f}", f"{triage.cpu_seconds:.1f}",
                     f"{triage.cpu_seconds / replay:.0f}", result["tokens_before"],
                     result["tokens_after"], files.pop("repro.c"), sum(files.values())), flush=True)


def measure_limit(crashes, limit, folder):
    tool = prepared(crashes, LIMITED, folder)
    started = time.monotonic()
    result = tool.json("minimize", "last", "--time-limit", limit)
    print(f"{LIMITED}, -t {limit}: {(time.monotonic() - started) / limit:.2f} of the limit, "
          f"{result['tokens_after']} tokens", flush=True)


def main(folder):
    crashes = Crashes(folder / "crashes")
    names = os.environ.get("FAULTS", "").split() or REAL_FAULTS
    print(ROW.format("fault; times in CPU s", "replay", "cause", "all", "in replays", "tokens",
                     "after", "C bytes", "data"))
    for name in names:
        try:
            measure(crashes, name, folder / name)
        except pytest.skip.Exception as reason:
            print(f"{name}: {reason}")

    for limit in LIMITS if LIMITED in names else []:
        measure_limit(crashes, limit, folder / f"limit-{limit}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
