"""`crashtool replay` against the program itself with a cold kernel cache, in alternating pairs."""
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from support.crashes import Crashes
from support.tool import Tool

PAIRS = int(os.environ.get("PAIRS", 5))
WORKLOADS = [
    ("a short program", "index-from-earlier-kernel", []),
    ("a 64 MiB buffer", "fault-after-much-work", [10, 64]),
    ("20,000 launches", "fault-after-much-work", [20_000, 1]),
]


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(tool, command):
    def by_itself():
        assert tool.execute(*command, env={"POCL_CACHE_DIR": str(cache)}).returncode < 0

    cache = tool.folder / "kernel-cache"
    tool.record(*command, flags=["--exact"])
    tool.run("devices")

    pairs = []
    for _ in range(PAIRS):
        shutil.rmtree(cache, ignore_errors=True)
        pairs.append((seconds(by_itself), seconds(lambda: tool.run("replay", "last", status=1))))
    return pairs


def main():
    print(f"{'work':<18} {'program':>9} {'replay':>9} {'ratio':>6}  range of {PAIRS} pairs")
    with tempfile.TemporaryDirectory() as folder:
        crashes = Crashes(Path(folder) / "programs")
        for number, (label, name, arguments) in enumerate(WORKLOADS):
            pairs = measure(Tool(Path(folder) / str(number)), [*crashes.command(name), *arguments])
            program, replay = (statistics.mean(times) for times in zip(*pairs))
            ratios = [second / first for first, second in pairs]
            print(f"{label:<18} {program:>7.2f} s {replay:>7.2f} s {replay / program:>6.2f}  "
                  f"{min(ratios):.2f} to {max(ratios):.2f}", flush=True)


if __name__ == "__main__":
    main()
