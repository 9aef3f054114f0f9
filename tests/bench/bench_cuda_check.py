"""`crashtool check` beside compute-sanitizer with its default options, on twenty planted mistakes.

Each gets one run of the program for each mistake, after a plain run that fills PyCUDA's cache.
With no GPU the program runs on ptx, and compute-sanitizer is left out. AT_ONCE is how many
mistakes are tried side by side.
"""
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.cuda import PLANTED, planted_mistakes, pycuda_python
from support.tool import Tool


def timed(action):
    start = time.monotonic()
    result = action()
    return result, time.monotonic() - start


def by_check(tool, flags, command, rule):
    done, seconds = timed(lambda: tool.run("check", "--json", *flags, "--", *command, status=None))
    return rule in {finding["rule"] for finding in json.loads(done.stdout)}, seconds


def by_sanitizer(tool, command):
    done, seconds = timed(lambda: tool.execute("compute-sanitizer", *command))
    assert "ERROR SUMMARY" in done.stdout, done.stdout + done.stderr
    return "ERROR SUMMARY: 0 errors" not in done.stdout, seconds


def print_row(name, rule, cells):
    print(f"{name:<16} {rule:<11}", *(f"{found:>8} {seconds:>6.1f} s" for found, seconds in cells),
          flush=True)


def measure(tool, python):
    has_gpu = any(device["name"].startswith("cuda") for device in tool.json("devices"))
    has_sanitizer = has_gpu and shutil.which("compute-sanitizer")
    flags = [] if has_gpu else ["--device", "ptx"]
    tool.record(python, PLANTED, "wrong", "reverse", flags=flags, status=0)

    print(f"{'kernel':<16} {'mistake':<11} {'check':>17}",
          "compute-sanitizer" if has_sanitizer else "")
    mistakes = {name: rule for name, (rule, _) in planted_mistakes().items()
                if name in sys.argv or not sys.argv[1:]}

    def row_of(name):
        command = [python, PLANTED, "wrong", name]
        return [by_check(tool, flags, command, mistakes[name]),
                *([by_sanitizer(tool, command)] if has_sanitizer else [])]

    rows = []
    with ThreadPoolExecutor(int(os.environ.get("AT_ONCE", 1))) as pool:
        for name, row in zip(mistakes, pool.map(row_of, mistakes)):
            print_row(name, mistakes[name], [("found" if hit else "-", took) for hit, took in row])
            rows.append(row)

    print_row("all, and median", "", [(sum(found for found, _ in column),
                                       statistics.median(took for _, took in column))
                                      for column in zip(*rows)])


def main():
    with tempfile.TemporaryDirectory() as folder:
        tool = Tool(Path(folder))
        try:
            measure(tool, pycuda_python(tool))
        except pytest.skip.Exception as missing:
            print(missing)


if __name__ == "__main__":
    main()
