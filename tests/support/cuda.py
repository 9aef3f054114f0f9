"""Where the CUDA programs, their reports from a GPU, the toolkit and PyCUDA are."""
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.drivers import EXTRA_DRIVERS
from support.paths import APPS, FIXTURES

PROGRAMS = APPS / "cuda"
PLANTED = PROGRAMS / "planted.py"
RECORDED = FIXTURES / "cuda"
ON_PTX = ["--device", "ptx"]


def nvcc_setting(name):
    """Asked of nvcc, since the one on PATH may be a script that lies outside the toolkit."""
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        pytest.skip("nvcc is not installed")

    plan = subprocess.run([nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"],
                          capture_output=True, text=True, check=True).stderr
    return dict(re.findall(r"^#\$ (\w+)=(.*)", plan, re.MULTILINE)).get(name, "")


def cuda_toolkit():
    return Path(nvcc_setting("_HERE_")).parent


def cuda_include_flags():
    return shlex.split(nvcc_setting("INCLUDES"))


def put_nvcc_on_path(tool):
    tool.env["PATH"] += f":{cuda_toolkit() / 'bin'}"


def pycuda_python(tool):
    """A Python that has PyCUDA; and `tool` finds nvcc, which that compiles with."""
    python = Path(sys.executable) if find_spec("pycuda") else EXTRA_DRIVERS / "envs/cuda/bin/python"
    if not python.exists():
        pytest.skip("PyCUDA is not installed; run scripts/extra-drivers")
    put_nvcc_on_path(tool)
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
