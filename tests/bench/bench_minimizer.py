"""The minimizer's time and results; with CVISE=1 also C-Vise's, which take over an hour."""
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from cvise import TESTS, children_cpu_seconds, reduce_with_cvise
from support.crashes import Crashes
from support.paths import ROOT
from support.reductions import capture_large_particles, count_tokens, keeps_its_bug
from support.tool import Tool

PROGRAMS = [*TESTS, "array-take-wild-index"]
ROW = "{:<24} {:<10} {:>7} {:>7} {:>10} {:>6} {:>5} {:>5} {:>5}  {}"


def minimize(tool):
    tool.run("devices")
    cpu_before = children_cpu_seconds()
    started = time.monotonic()
    result = tool.json("minimize", "last")
    return {**result, "wall_seconds": time.monotonic() - started,
            "cpu_seconds": children_cpu_seconds() - cpu_before}


def show(case, reducer, result, program):
    source = result["source"]
    print(ROW.format(case, reducer, f"{result['wall_seconds']:.1f}", f"{result['cpu_seconds']:.1f}",
                     result["candidates"], count_tokens(source), len(source.splitlines()),
                     result.get("calls_after", "-"), result.get("data_after", "-"),
                     "kept" if keeps_its_bug(program, source) else "lost"), flush=True)


def main(folder):
    with_cvise = os.environ.get("CVISE") == "1"
    if with_cvise:
        subprocess.run([ROOT / "scripts" / "install-packages", "cvise"], check=True)

    crashes = Crashes(folder / "crashes")
    print(ROW.format("case", "reducer", "wall s", "CPU s", "candidates", "tokens", "lines", "calls",
                     "bytes", "bug"))
    ours, ratios = {}, []
    for program in PROGRAMS:
        try:
            tool = crashes.copy_into(Tool(folder / program), program, "captured")
        except pytest.skip.Exception as reason:
            print(f"{program:<24} skipped: {reason}")
            continue

        ours[program] = minimize(tool)
        show(program, "crashtool", ours[program], program)
        if with_cvise and program in TESTS:
            theirs = reduce_with_cvise(program, folder / "cvise" / program)
            show(program, "C-Vise", theirs, program)
            ratio = theirs["wall_seconds"] / ours[program]["wall_seconds"]
            ratios.append(f"{program}: {ratio:.0f} times as fast as C-Vise")

    small = ours["escaped-particle"]
    large = minimize(capture_large_particles(Tool(folder / "large")))
    show("escaped-particle-large", "crashtool", large, "escaped-particle")
    ratios.append(f"escaped-particle-large: {large['wall_seconds'] / small['wall_seconds']:.1f} "
                  f"times the small case's time, with "
                  f"{'the same' if large['source'] == small['source'] else 'another'} source")
    print("", *ratios, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
