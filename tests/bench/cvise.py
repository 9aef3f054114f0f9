"""Reduces a test program's kernel with C-Vise, using the test that a user would write.

Usage: cvise.py FOLDER CASE...    Leaves FOLDER/CASE/kernel.cl and result.json.
"""
import ast
import json
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

APPS = Path(__file__).resolve().parent.parent / "apps"

PREAMBLE = """#!/bin/sh
echo >>"{folder}/candidates"
export KERNEL_FILE="$PWD/kernel.cl" POCL_CACHE_DIR="$PWD/cache"
timeout 20 "{folder}/host" "$KERNEL_FILE" >output 2>&1
status=$?
"""

SEGFAULTS = '[ "$status" = 139 ] || exit 1\n'
ASSERTS = 'grep -q "Incoming edges to non-entry block" output || exit 1\n'

# A driver's bug is only worth reporting with a valid program.
CLEAN_ON_OCLGRIND = """timeout 20 oclgrind --log checks "{folder}/host" >output 2>&1 || exit 1
[ ! -s checks ]
"""

TESTS = {
    "escaped-particle": SEGFAULTS,
    "goto-into-barrier-loop": ASSERTS + CLEAN_ON_OCLGRIND,
    "printf-wide-vector": SEGFAULTS + CLEAN_ON_OCLGRIND,
}


def kernel_source(case):
    """The case's .cl file, or else the string named `source` in its host program."""
    separate = APPS / f"{case}.cl"
    if separate.exists():
        return separate.read_text()

    host = (APPS / f"{case}.c").read_text()
    literal = re.search(r'\*source =(.*?");\n', host, re.DOTALL).group(1)
    return ast.literal_eval(f"({literal})")


def prepare(case, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.cl").write_text(kernel_source(case))
    (folder / "candidates").write_text("")
    subprocess.run(["cc", APPS / f"{case}.c", "-o", folder / "host", "-lOpenCL"], check=True)

    test = folder / "interesting"
    test.write_text((PREAMBLE + TESTS[case]).format(folder=folder))
    test.chmod(0o755)
    return test


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reduce_with_cvise(case, folder):
    test = prepare(case, folder)
    command = ["cvise", "--n", str(len(os.sched_getaffinity(0))), test, "kernel.cl"]

    cpu_before = children_cpu_seconds()
    started = time.monotonic()
    with open(folder / "log", "w") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)

    result = {
        "wall_seconds": time.monotonic() - started,
        "cpu_seconds": children_cpu_seconds() - cpu_before,
        "candidates": (folder / "candidates").stat().st_size,
        "source": (folder / "kernel.cl").read_text(),
    }
    (folder / "result.json").write_text(json.dumps(result, indent=2))
    return result


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print(name, reduce_with_cvise(name, Path(sys.argv[1]).resolve() / name), flush=True)
