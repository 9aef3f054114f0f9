"""A Rust program's or driver's panic keeps its message, in a capture as in its pasted text."""
import shutil
import subprocess

import pytest

from support.drivers import driver_settings
from support.faults import SOURCES, only_report

pytestmark = pytest.mark.slow


@pytest.fixture
def program(crashes):
    if not shutil.which("rustc"):
        pytest.skip("rustc is not installed")

    def build(folder):
        subprocess.run(["rustc", "-Cpanic=abort", SOURCES / "panics.rs", "--out-dir", folder],
                       check=True)

    return crashes.once("panics.rs", build) / "panics"


def assert_pasted_text_joins(tool, printed, report):
    (row,) = tool.json("import", input=printed[:printed.index("crashtool:")])
    assert row["bucket"] == report["bucket"]


def test_a_program_s_panic(tool, program):
    printed = tool.record(program).stderr
    report = only_report(tool)
    assert report["title"] == "panic in panics::main"
    assert report["fault"]["message"] == "panicked at panics.rs:31: no tiles in the map"
    assert_pasted_text_joins(tool, printed, report)


def test_rusticl_s_panic(tool, program):
    printed = tool.record(program, "driver", env=driver_settings("rusticl")).stderr
    report = only_report(tool)
    assert report["title"].startswith("panic in clCreateKernel")
    assert report["fault"]["message"].startswith("Rusticl panicked at ")
    assert_pasted_text_joins(tool, printed, report)
