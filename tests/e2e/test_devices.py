"""`crashtool devices`, and drivers that misbehave."""
import shutil

import pytest

from support.drivers import DRIVERS, SYSTEM_POCL
from support.handmade import Handmade, add_driver, replay
from support.paths import BUILD, ROOT

ON_LOADING = {
    "crashing": "*(volatile int *)8 = 0;",
    "hanging": "for (;;) pause();",
}


def by_name(tool, **options):
    return {device["name"]: device for device in tool.json("devices", **options)
            if device["api"] == "opencl"}


def bad_driver(tool, name):
    source = f"int pause(void); __attribute__((constructor)) void f(void) {{ {ON_LOADING[name]} }}"
    library = tool.folder / f"lib{name}.so"
    tool.execute("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=source, status=0)
    icd = tool.folder / f"{name}.icd"
    icd.write_text(f"{library}\n")
    return icd


def test_system_drivers_and_the_checker_are_found(tool):
    devices = by_name(tool)
    assert list(devices) == ["pocl", "oclgrind"]
    assert devices["pocl"]["driver"] == "PoCL" and devices["pocl"]["version"][0].isdigit()
    assert "svm" in devices["pocl"]["features"] and "svm" not in devices["oclgrind"]["features"]
    assert "checker" in tool.run("devices").stdout


def test_vendors_setting_may_name_one_file(tool):
    chosen = shutil.copy(SYSTEM_POCL, tool.folder / "mine.icd")
    assert list(by_name(tool, env={"OCL_ICD_VENDORS": str(chosen)})) == ["mine", "oclgrind"]


def test_driver_is_added_with_its_settings_and_removed(tool):
    tool.run("devices", "add", "two", "--icd", SYSTEM_POCL, "--env", "POCL_DEVICES=basic basic")
    assert list(by_name(tool)) == ["pocl", "oclgrind", "two", "two.1"]
    assert replay(Handmade().store(tool), "--device", "two.1", status=0)["device"] == "two.1"

    tool.run("devices", "remove", "two")
    assert "two" not in by_name(tool)


@pytest.mark.parametrize("arguments, message", [
    (["add", "x", "--icd", "absent.icd"], "cannot read absent.icd"),
    (["add", "x", "--icd", "/dev/null"], "names no library"),
    (["add", "../x", "--icd", SYSTEM_POCL], "cannot name a device"),
    (["add", "x", "--icd", SYSTEM_POCL, "--env", "BARE"], "NAME=VALUE"),
    (["add", "x"], "usage"),
    (["remove", "x"], "no driver was added as x"),
    (["frobnicate"], "usage"),
])
def test_bad_request_gets_one_line_and_adds_nothing(tool, arguments, message):
    done = tool.run("devices", *arguments, status=None)
    assert done.returncode != 0 and message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tool.home.glob("**/*.json"))


@pytest.mark.oclgrind
def test_driver_that_crashes_or_is_gone_spoils_nothing_else(tool):
    shutil.copy(bad_driver(tool, "crashing"), tool.env["OCL_ICD_VENDORS"])
    (tool.folder / "gone.icd").write_text("/nowhere/libgone.so\n")
    tool.run("devices", "add", "gone", "--icd", "gone.icd")
    (tool.home / "devices" / "torn.json").write_text("{")

    devices = by_name(tool)
    assert devices["crashing"]["problem"] == "it crashes on loading (SIGSEGV)"
    assert "/nowhere/libgone.so" in devices["gone"]["problem"]
    assert "damaged" in devices["torn"]["problem"]

    done = Handmade().store(tool).run("replay", "last", "--all-devices")
    assert "leaving out crashing" in done.stderr and done.stdout.count("passed") == 2
    assert "crashes on loading" in tool.run("replay", "last", "-d", "crashing", status=125).stderr


def test_driver_that_hangs_is_given_up_and_remembered(tool):
    added, = tool.json("devices", "add", "hanging", "--icd", bad_driver(tool, "hanging"),
                       env={"CRASHTOOL_DRIVER_TIMEOUT": "0.5"})
    assert "hangs on loading" in added["problem"]

    done = Handmade().store(tool).run("replay", "last", "--all-devices")
    assert "leaving out hanging: it hangs on loading (no answer in 0.5 s)" in done.stderr


def test_missing_driver_gets_one_line(tool):
    Handmade().store(tool)
    (tool.folder / "vendors" / "pocl.icd").unlink()
    done = tool.run("replay", "last", status=125)
    assert done.stderr.startswith("crashtool: no OpenCL driver") and done.stderr.count("\n") == 1


def test_extra_drivers_script_says_what_it_lacks(tool):
    folder = tool.folder / "drivers"
    tools = tool.folder / "bin"
    tools.mkdir()
    for name in ("mkdir", "cat"):
        (tools / name).symlink_to(shutil.which(name))

    done = tool.execute(ROOT / "scripts" / "extra-drivers", folder, env={"PATH": str(tools)},
                        status=1)
    assert "pocl-7.1 is left out: it needs micromamba on PATH" in done.stderr
    assert (folder / "pocl-3.1" / "pocl-3.1.icd").read_text().split() == \
        SYSTEM_POCL.read_text().split()


@pytest.mark.slow
@pytest.mark.parametrize("driver", DRIVERS)
def test_extra_driver_builds_and_runs_in_the_sandbox(tool, driver):
    add_driver(tool, driver)
    trace = Handmade()
    trace.trip_on(trace.buffer(4, b"*\0\0\0"), 42)
    row = replay(trace.store(tool), "--device", driver)
    assert row["outcome"] == ("flagged" if driver == "oclgrind" else "reproduced"), row


def test_worker_brings_no_library_that_could_disturb_a_driver(tool):
    """libunwind would take over a driver's exceptions, and libclang meet the driver's own LLVM."""
    loaded = tool.execute("ldd", BUILD / "libexec/crashtool/crashtool-worker", status=0).stdout
    assert "libOpenCL" in loaded
    assert not [name for name in ("libunwind", "libclang", "libLLVM") if name in loaded]
