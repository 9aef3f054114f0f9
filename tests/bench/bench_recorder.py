"""What recording costs: total times in alternating pairs, against the unrecorded program.

Usage: bench_recorder.py [cost] [data] [flat] [DRIVER...]; PAIRS in the environment sets how many.
"""
import glob
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from support.drivers import DRIVERS, EXTRA_DRIVERS, driver_settings
from support.paths import APPS, RECORDER
from support.tool import Tool

PAIRS = int(os.environ.get("PAIRS", 30))
LAYER = {"OPENCL_LAYERS": str(RECORDER)}
STARPU = {"STARPU_OPENCL_ON_CPUS": "1", "STARPU_NOPENCL": "1", "STARPU_NCPU": "0"}

# What it is, its arguments, whether the whole process is timed or only its loop, and the target.
WORK = [
    ("tiny launches, four arguments", "launches", 50000, False, 1.05),
    ("kernels on 64 MiB buffers", "large", 20, False, 1.05),
    ("64 MiB uploaded before every launch", "uploads", 40, False, 1.15),
    ("a short program", "short", 10, True, 1.05),
    ("a short program with a 64 MiB buffer", "short-large", 10, True, 1.25),
]


def seconds(tool, command, recorded, whole):
    start = time.perf_counter()
    done = tool.execute(*command, env=LAYER if recorded else None, status=0)
    return time.perf_counter() - start if whole else float(done.stdout.split()[0])


def ratio_of(pairs):
    return sum(recorded for recorded, _ in pairs) / sum(plain for _, plain in pairs)


def print_ratio(what, pairs, target):
    """With the range that 90% of resamplings of the pairs fall in."""
    ratios = sorted(ratio_of(random.choices(pairs, k=len(pairs))) for _ in range(1000))
    plain = sum(plain for _, plain in pairs) / len(pairs)
    print(f"  {what:40} {ratio_of(pairs):5.2f}  ({ratios[50]:.2f} to {ratios[950]:.2f})  "
          f"target {target:.2f}  unrecorded {plain * 1000:6.0f} ms", flush=True)


def compare(tool, command, whole):
    seconds(tool, command, False, whole)
    pairs = []
    for pair in range(PAIRS):
        order = [True, False] if pair % 2 else [False, True]
        taken = {recorded: seconds(tool, command, recorded, whole) for recorded in order}
        pairs.append((taken[True], taken[False]))
    return pairs


def cost(tool):
    for what, work, rounds, whole, target in WORK:
        print_ratio(what, compare(tool, ["./work", work, rounds], whole), target)

    blocks = [tool.execute("./work", "blocks", 100, env=LAYER, status=0) for _ in range(PAIRS)]
    print_ratio("tiny launches, blocks in one process",
                [tuple(map(float, done.stdout.split())) for done in blocks], 1.05)

    tool.env.update(STARPU, STARPU_HOME=str(tool.folder))
    for example in glob.glob("/usr/lib/*/starpu/examples/incrementer"):
        if tool.execute(example).returncode == 0:
            print_ratio("StarPU's incrementer, which polls", compare(tool, [example], True), 1.05)
        else:
            print("  StarPU's incrementer does not run on this driver")


def data(tool):
    """A recorder that dropped the data would meet any ratio, so each loop must also replay."""
    for what, work, rounds, _, _ in WORK:
        tool.record("./work", work, rounds, "crash")
        notes = " ".join(tool.json("show", "last")["notes"])
        said = re.search(r"Of the bytes given to the driver, ([^.]*)", notes)
        outcome = tool.json("replay", "last", "--runs", "1", status=None)[0]["outcome"]
        print(f"  {what:40} {outcome}; {said[1] if said else 'all bytes are exact'}", flush=True)


def flat(tool):
    for work, rounds in [("launches", 50000), ("uploads", 40)]:
        for length in (rounds, 10 * rounds):
            (taken, peak), (plain, plain_peak) = (
                map(float, tool.execute("./work", work, length, env=env, status=0).stdout.split())
                for env in (LAYER, None))
            print(f"  {work:9} {length:7} rounds  {taken / length * 1e6:8.1f} us each "
                  f"({plain / length * 1e6:.1f} unrecorded)  "
                  f"{(peak - plain_peak) / 1024:6.1f} MiB more memory", flush=True)


def main():
    tables = [table for table in (cost, data, flat) if table.__name__ in sys.argv]
    for driver in [name for name in DRIVERS if name in sys.argv] or ["pocl-3.1", "intel"]:
        if not (EXTRA_DRIVERS / driver).exists():
            print(f"{driver} is not set up: run scripts/extra-drivers")
            continue

        with tempfile.TemporaryDirectory() as folder:
            tool = Tool(Path(folder))
            tool.env.update(driver_settings(driver))
            tool.execute("cc", "-O2", APPS / "data-at-the-end.c", "-o", "work", "-lOpenCL",
                         status=0)
            tool.execute("./work", "short", 1, status=0)
            for table in tables or (cost, data, flat):
                print(f"{driver}: {table.__name__}")
                table(tool)


if __name__ == "__main__":
    main()
