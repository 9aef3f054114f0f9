"""Intel's unified shared memory, recorded on its CPU runtime; and a SYCL program that uses it."""
import json
import re
import subprocess
import sys

import pytest

from support.drivers import EXTRA_DRIVERS, SYSTEM_POCL, driver_settings, icd_file
from support.faults import ABRT, SEGV, SOURCES, built, line_of, only_report, trace_text
from support.paths import APPS

SYCL = EXTRA_DRIVERS / "envs" / "sycl"
SYCL_PROGRAM = APPS / "real" / "sycl-gather.cpp"


@pytest.fixture
def usm(tool, crashes):
    """usm(WAY) records the program on Intel's runtime, which is the only driver from then on."""
    tool.env.update(driver_settings("intel"))
    program = built(crashes, "usm.c", "-lOpenCL")
    return lambda way, status=SEGV, **how: tool.record(program, way, status=status, **how)


def outcomes(tool):
    rows = tool.json("replay", "last", "--all-devices", "--runs", "1", status=None)
    return {row["device"]: (row["outcome"], row["detail"]) for row in rows}


@pytest.mark.slow
def test_a_sound_program_runs_as_it_does_alone_and_its_export_too(tool, usm):
    assert usm("sound", 0, flags=["--always"]).stdout == "2551 2541\n"

    assert json.loads(trace_text(tool).splitlines()[0])["format"] == 2
    tool.run("export", "last", "--format", "c", "-o", "repro.c")
    tool.execute("cc", "-Wall", "-Werror", "repro.c", "-o", "repro", "-lOpenCL", status=0)
    tool.execute("./repro", status=0)


@pytest.mark.slow
def test_it_replays_as_it_is_through_svm_and_through_buffers(tool, usm):
    usm("far")
    tool.run("devices", "add", "pocl", "--icd", SYSTEM_POCL)

    report = only_report(tool)
    assert report["title"] == "SIGSEGV in kernel gather" and report["notes"] == []
    assert outcomes(tool) == {"intel": ("reproduced", report["title"]),
                              "pocl": ("reproduced", report["title"]),
                              "oclgrind": ("flagged", "Invalid read of size 4 in gather, line 4")}


@pytest.mark.exhaustive
@pytest.mark.parametrize("driver", ["pocl-5.0", "pocl-7.1", "rusticl"])
def test_it_replays_on_the_other_drivers(tool, usm, driver):
    usm("far")
    tool.run("devices", "add", "other", "--icd", icd_file(driver), "--env",
             "RUSTICL_ENABLE=llvmpipe")

    assert tool.json("replay", "last", "-d", "other", status=1)[0]["outcome"] == "reproduced"


@pytest.mark.slow
@pytest.mark.parametrize("way, reason", [("inner", "not the start of an allocation"),
                                         ("linked", "data holds pointers")])
def test_what_buffers_cannot_do_is_said(tool, usm, way, reason):
    usm(way)

    found = outcomes(tool)
    assert found["intel"][0] == "reproduced"
    assert found["oclgrind"][0] == "unsupported" and reason in found["oclgrind"][1]


@pytest.mark.slow
def test_a_checkpoint_keeps_the_allocations(tool, usm):
    usm("long", env={"CRASHTOOL_BUDGET": "8M"})

    assert any("checkpoint" in note for note in only_report(tool)["notes"])
    assert {outcome for outcome, _ in outcomes(tool).values()} <= {"reproduced", "flagged"}


@pytest.mark.slow
def test_an_error_of_its_own_call_needs_the_extension_in_a_replay_and_an_export(tool, usm):
    usm("refused", 1)

    found = outcomes(tool)
    assert found["intel"][0] == "reproduced"
    assert found["oclgrind"][0] == "unsupported" and "no USM" in found["oclgrind"][1]

    tool.run("export", "last", "--format", "c", "-o", "repro.c")
    tool.execute("cc", "-Wall", "-Werror", "repro.c", "-o", "repro", "-lOpenCL", status=0)
    assert "clEnqueueMigrateMemINTEL returned -30" in tool.execute("./repro", status=ABRT).stderr
    assert "INTEL" in tool.run("export", "last", "--format", "python", status=1).stderr


@pytest.mark.exhaustive
def test_from_the_fault_to_reproducers_in_c_and_python(tool, usm):
    usm("far")

    found = tool.json("triage", "last")
    copy_line = line_of(SOURCES / "usm.c", "order + BAD_ITEM")
    assert found["blame"] == "application" and "work-item 130 reads `values`" in found["cause"]
    assert f"clEnqueueMemcpyINTEL (main at usm.c:{copy_line})" in found["cause"]

    assert "It faulted that way" in tool.run("export", "last", "--format", "c").stderr
    tool.run("export", "last", "--format", "python", "-o", "repro.py")
    pocl = {"OCL_ICD_VENDORS": str(tool.folder / "vendors")}
    tool.execute(sys.executable, "repro.py", env=pocl, status=SEGV)


@pytest.mark.exhaustive
@pytest.mark.parametrize("way", ["linked", "packed"])
def test_minimizing_keeps_the_pointers_in_data(tool, usm, way):
    usm(way)
    tool.run("triage", "last")

    program = tool.run("export", "last", "--format", "c").stdout
    assert "2000000000" in program or "0x77359400" in program

    # With that index mended, the pointers must be this run's own.
    (tool.folder / "repro.c").write_text(re.sub("2000000000|0x77359400", "0", program))
    tool.execute("cc", "-Wall", "-Werror", "repro.c", "-o", "repro", "-lOpenCL", status=0)
    tool.execute("./repro", status=0)


@pytest.mark.exhaustive
def test_check_finds_a_read_just_past_an_allocation(tool, usm):
    usm("near", 0, flags=["--always"])

    [finding] = tool.json("check", "last", status=1)
    assert finding["kernel"] == "gather" and "`values`" in finding["text"]


@pytest.mark.exhaustive
def test_a_sycl_program_from_its_fault_to_the_mail(tool):
    if not (SYCL / "bin" / "icpx").exists():
        pytest.skip("Intel's SYCL compiler is not set up: run WITH_SYCL=1 scripts/extra-drivers")
    subprocess.run([SYCL / "bin" / "icpx", "-fsycl", "-g", "-O2", "--gcc-toolchain=/usr",
                    "--sysroot=/", SYCL_PROGRAM, "-o", tool.folder / "gather",
                    f"-Wl,-rpath,{SYCL}/lib"], check=True)
    tool.env.update(driver_settings("intel"))

    assert tool.record("./gather", status=0).stdout == "1023 1022\n"
    tool.record("./gather", "bad", status=SEGV)
    assert only_report(tool)["caller"]["line"] == line_of(SYCL_PROGRAM, "class gather")

    found = tool.json("triage", "last")
    line = line_of(SYCL_PROGRAM, "values[order[i]]")
    assert found["blame"] == "application"
    assert f"line {line} of sycl-gather.cpp, work-item 777 reads `values`" in found["cause"]

    mail = " ".join(tool.run("export", "last", "--format", "mail").stdout.split())
    assert f"line {line} of sycl-gather.cpp" in mail and "It faulted that way" in mail
