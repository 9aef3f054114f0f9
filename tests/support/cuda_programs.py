"""The CUDA programs of tests/apps, and the Python that has PyCUDA."""
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from support.drivers import EXTRA_DRIVERS
from support.paths import APPS

PLANTED = APPS / "cuda" / "planted.py"


def pycuda_python(tool):
    """Also puts nvcc, which PyCUDA compiles with, on the tool's path. None where one is missing."""
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    python = Path(sys.executable) if find_spec("pycuda") else EXTRA_DRIVERS / "envs/cuda/bin/python"
    if not nvcc or not python.exists():
        return None
    tool.env["PATH"] += f":{Path(nvcc).parent}"
    return python


def planted_mistakes():
    """From each kernel's name to the rule that must find its mistake, and the line."""
    mistakes = {}
    for number, line in enumerate(PLANTED.with_suffix(".cu").read_text().splitlines(), 1):
        if start := re.match(r"__global__ void (\w+)", line):
            kernel = start[1]
        elif mark := re.search(r"; /\* ([a-z-]+) \*/$", line):
            mistakes[kernel] = (mark[1], number)
    return mistakes
