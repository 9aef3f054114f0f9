"""Where the CUDA programs, their reports from a GPU and the toolkit are."""
import shutil
from pathlib import Path

import pytest

from support.paths import APPS, FIXTURES

PROGRAMS = APPS / "cuda"
RECORDED = FIXTURES / "cuda"
ON_PTX = ["--device", "ptx"]


def cuda_toolkit():
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        pytest.skip("nvcc is not installed")
    return Path(nvcc).resolve().parents[1]
