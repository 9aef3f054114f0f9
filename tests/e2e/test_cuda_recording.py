"""The recorder of CUDA, with the device `ptx` as the driver."""
import sys

import pytest

from support.cuda import ON_PTX, PROGRAMS, cuda_include_flags
from support.faults import only_report
from support.paths import BUILD, RECORDER, ROOT

PYTHON = [sys.executable, "-B"]


def outcome(tool):
    row, = tool.json("replay", "last", status=None)
    return row["outcome"]


def test_the_tables_agree_with_the_toolkits_headers(tool):
    tool.execute("cc", "-xc", "-fsyntax-only", "-I", ROOT, *cuda_include_flags(),
                 PROGRAMS / "matches_the_header.cu", status=0)


@pytest.mark.parametrize("way, title", [
    ("alone", "device fault in kernel step"),
    pytest.param("opencl", "device fault in kernel step", marks=pytest.mark.slow),
    ("then-opencl", "SIGSEGV in kernel poke")])
def test_the_fault_at_a_loops_end_replays(tool, way, title):
    tool.record(*PYTHON, PROGRAMS / "loop_ptx.py", way, flags=ON_PTX)

    assert only_report(tool)["title"] == title
    assert outcome(tool) == "reproduced"


def test_preloading_records_too(tool):
    env = {"LD_PRELOAD": str(RECORDER), "LD_LIBRARY_PATH": str(BUILD / "lib/crashtool/ptx")}
    tool.execute(*PYTHON, PROGRAMS / "gather_ptx.py", "bad", env=env, status=1)

    assert only_report(tool)["title"] == "device fault in kernel gather"
    assert outcome(tool) == "reproduced"


def test_a_program_may_ship_the_recorder(tool):
    driver = BUILD / "lib/crashtool/ptx"
    tool.execute("cc", "-g", PROGRAMS / "embeds_recorder.c", f"-I{BUILD}/include", RECORDER,
                 "-Wl,--no-as-needed", driver / "libcuda.so.1",
                 f"-Wl,-rpath,{RECORDER.parent}:{driver}", "-o", "peeker", status=0)
    tool.execute("./peeker", status=1)

    assert only_report(tool)["title"] == "device fault in kernel peek"
    assert tool.json("list")[0]["application_version"] == "1.2"
    assert outcome(tool) == "reproduced"


def test_kernels_of_one_name_and_no_source_are_told_apart(tool):
    for words in ["bad"], ["bad"], ["bad", "other"]:
        tool.record(*PYTHON, PROGRAMS / "gather_ptx.py", *words, flags=ON_PTX, status=1)

    assert len(tool.json("buckets")) == 2
