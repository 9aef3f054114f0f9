"""How much longer a crashing program takes to end when it is recorded and reported."""
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support.crashes import Crashes
from support.faults import SOURCES, endings, recorded
from support.tool import Tool

PAIRS = 5


def seconds(action):
    start = time.perf_counter()
    assert action().returncode < 0
    return time.perf_counter() - start


def added_time(tool, way, command):
    tool.execute(*command)  # fills the kernel cache
    return statistics.median(
        seconds(lambda: recorded(tool, way, *command)) - seconds(lambda: tool.execute(*command))
        for _ in range(PAIRS))


def main():
    with tempfile.TemporaryDirectory() as folder:
        tool = Tool(Path(folder))
        crashes = Crashes(Path(folder) / "programs")
        commands = {
            "a bad store on the host": [endings(crashes), "write_badly"],
            "a bad store in a kernel": crashes.command("index-from-earlier-kernel"),
            "a bad handle under Python": [sys.executable, SOURCES / "uses_pyopencl.py"],
        }

        print(f"{'seconds added, median of ' + str(PAIRS) + ' pairs':<36} layer    run")
        for name, command in commands.items():
            layer, run = (added_time(tool, way, command) for way in ("layer", "run"))
            print(f"{name:<36} {layer:5.2f}  {run:5.2f}", flush=True)


if __name__ == "__main__":
    main()
