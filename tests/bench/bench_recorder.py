"""What recording costs, against the unrecorded program.

Usage: bench_recorder.py [idle] [cost] [data] [flat] [DRIVER...]
SECONDS_A_ROW in the environment sets how long each row of `cost` is measured.
"""
import glob
import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.drivers import DRIVERS, EXTRA_DRIVERS, driver_settings, idle_driver_settings
from support.paths import APPS, RECORDER
from support.tool import Tool

SECONDS_A_ROW = float(os.environ.get("SECONDS_A_ROW", 8))
LEAST_PAIRS = 4
LAYER = {"OPENCL_LAYERS": str(RECORDER)}
STARPU = {"STARPU_OPENCL_ON_CPUS": "1", "STARPU_NOPENCL": "1", "STARPU_NCPU": "0"}
STARPU_TASKS = 2000
ROUNDS_A_BLOCK = 200

# What it is, its argument, and its pairs of blocks in each process.
LOOPS = [
    ("tiny launches, four arguments", "launches", 200),
    ("tasks as StarPU makes them, with polling", "tasks", 10),
]

# What it is, its arguments, whether the whole process is timed or only its loop, and the aim.
RUNS = [
    ("kernels on 64 MiB buffers", "large", 20, False, 1.05),
    ("64 MiB uploaded before every launch", "uploads", 40, False, 1.15),
    ("a short program", "short", 10, True, 1.05),
    ("a short program with a 64 MiB buffer", "short-large", 10, True, 1.03),
]


def gather(measure_pair):
    """Pairs of a recorded and an unrecorded time."""
    pairs = []
    end = time.monotonic() + SECONDS_A_ROW
    while len(pairs) < LEAST_PAIRS or time.monotonic() < end:
        pairs.append(measure_pair(len(pairs)))
    return pairs


def print_ratio(what, pairs, aim):
    """The median, with the range that 90% of resamplings of the pairs fall in."""
    ratios = [recorded / plain for recorded, plain in pairs]
    medians = sorted(statistics.median(random.choices(ratios, k=len(ratios))) for _ in range(1000))
    plain = statistics.median(plain for _, plain in pairs)
    print(f"  {what:42} {statistics.median(ratios):6.3f}  ({medians[50]:.3f} to {medians[950]:.3f})"
          f"  aim {aim:.2f}  {len(pairs):3} pairs, unrecorded {plain * 1000:4.0f} ms", flush=True)


def blocks(tool, work, count):
    """One process takes turns through the recorder and past it, so both meet the same driver."""
    done = tool.execute("./work", work, count, "blocks", env=LAYER, status=0)
    return tuple(map(float, done.stdout.split()))


def runs(tool, command, loop_seconds=None):
    """Times whole processes, or what `loop_seconds` reads from their output."""
    def seconds(recorded):
        start = time.perf_counter()
        done = tool.execute(*command, env=LAYER if recorded else None, status=0)
        return loop_seconds(done) if loop_seconds else time.perf_counter() - start

    def pair(number):
        taken = {recorded: seconds(recorded) for recorded in (number % 2, 1 - number % 2)}
        return taken[1], taken[0]

    return gather(pair)


def own_loop_seconds(done):
    return float(done.stdout.split()[0])


def starpu_loop_seconds(done):
    return float(re.search(r"took ([\d.]+) ms", done.stderr)[1]) / 1000


def cost(tool):
    for what, work, count in LOOPS:
        print_ratio(what, gather(lambda _: blocks(tool, work, count)), 1.01)
    for what, work, rounds, whole, aim in RUNS:
        pairs = runs(tool, ["./work", work, rounds], None if whole else own_loop_seconds)
        print_ratio(what, pairs, aim)

    tool.env.update(STARPU, STARPU_HOME=str(tool.folder))
    for example in glob.glob("/usr/lib/*/starpu/examples/incrementer"):
        if tool.execute(example).returncode != 0:
            print("  StarPU's incrementer does not run on this driver")
            continue
        print_ratio("StarPU's incrementer, the whole run", runs(tool, [example]), 1.01)
        print_ratio(f"the same, its loop of {STARPU_TASKS:,} tasks",
                    runs(tool, [example, STARPU_TASKS], starpu_loop_seconds), 1.01)


def data(tool):
    """A recorder that dropped the data would meet any ratio, so each loop must also replay."""
    loops = [(what, work, count * ROUNDS_A_BLOCK) for what, work, count in LOOPS]
    for what, work, rounds, *_ in loops + RUNS:
        tool.record("./work", work, rounds, "crash")
        notes = " ".join(tool.json("show", "last")["notes"])
        said = re.search(r"Of the bytes given to the driver, ([^.]*)", notes)
        outcome = tool.json("replay", "last", "--runs", "1", status=None)[0]["outcome"]
        print(f"  {what:42} {outcome}; {said[1] if said else 'all bytes are exact'}", flush=True)


def flat(tool):
    for work, rounds in [("launches", 20000), ("uploads", 10)]:
        for length in (rounds, 10 * rounds):
            (taken, peak), (plain, plain_peak) = (
                map(float, tool.execute("./work", work, length, env=env, status=0).stdout.split())
                for env in (LAYER, None))
            print(f"  {work:9} {length:7} rounds  {taken / length * 1e6:8.1f} us each "
                  f"({plain / length * 1e6:.1f} unrecorded)  "
                  f"{(peak - plain_peak) / 1024:6.1f} MiB more memory", flush=True)


def idle(tool):
    tool.env.update(idle_driver_settings(tool.folder / "idle"))
    for what, work, count in LOOPS:
        rounds = 25 * count * ROUNDS_A_BLOCK
        pairs = [blocks(tool, work, 25 * count) for _ in range(9)]
        costs = sorted((recorded - plain) / rounds * 1e9 for recorded, plain in pairs)
        print(f"  {what:42} {statistics.median(costs):6.0f} ns each  "
              f"({costs[0]:.0f} to {costs[-1]:.0f})", flush=True)


def print_tables(title, settings, tables):
    with tempfile.TemporaryDirectory() as folder:
        tool = Tool(Path(folder))
        tool.env.update(settings)
        tool.execute("cc", "-O2", APPS / "data-at-the-end.c", "-o", "work", "-lOpenCL", status=0)
        for work in ("short", "large") if settings else ():
            tool.execute("./work", work, 1, status=0)
        for table in tables:
            print(f"{title}: {table.__name__}")
            table(tool)


def main():
    every = (idle, cost, data, flat)
    tables = [table for table in every if table.__name__ in sys.argv] or every
    if idle in tables:
        print_tables("a driver that does nothing", {}, [idle])

    tables = [table for table in tables if table is not idle]
    for driver in [name for name in DRIVERS if name in sys.argv] or ["pocl-3.1", "intel"]:
        if not (EXTRA_DRIVERS / driver).exists():
            print(f"{driver} is not set up: run scripts/extra-drivers")
        elif tables:
            print_tables(driver, driver_settings(driver), tables)


if __name__ == "__main__":
    main()
