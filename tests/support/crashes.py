"""Builds, crashes and minimizes each program of tests/apps once, for all tests to share."""
import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.drivers import HAS_OCLGRIND, driver_settings, has_pocl_3_1
from support.paths import APPS
from support.tool import Tool

HANGING = {"endless-search", "guarded-barrier-in-uneven-loop", "probe-of-a-full-table",
           "user-event-never-set"}
HANG_TIMEOUT = "8"
CAPTURE_ATTEMPTS = 30

# Whether these crash at all is up to a race.
RACES = {"buffers-created-from-many-threads", "exit-while-kernel-compiles",
         "kernel-shared-between-threads", "truncated-program-binary"}

# How these end is up to a race with the driver's threads, so only their tests get a second try.
RACY = RACES | {"event-released-in-own-callback", "overrun-aborts-in-free",
                "released-buffer-still-bound", "released-event-in-wait-list",
                "staging-freed-before-write", "sub-buffer-of-a-released-buffer"}


class Crashes:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def once(self, name, make):
        """The folder that make(folder) filled, for whichever test process asked first."""
        folder = self.folder / name
        with open(self.folder / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                (folder / "done").touch()
        return folder

    def command(self, name):
        """The command that runs tests/apps/NAME.c or NAME.py."""
        if name == "printf-wide-vector" and "avx512f" in Path("/proc/cpuinfo").read_text():
            pytest.skip("with AVX-512 a ulong8 fits a register, and PoCL passes it rightly")
        if (APPS / f"{name}.py").exists():
            return [sys.executable, APPS / f"{name}.py"]

        def build(folder):
            source = APPS / f"{name}.c"
            subprocess.run(["cc", "-g", source, "-o", folder / name, "-lOpenCL", "-lpthread"],
                           check=True)

        program = self.once(f"{name}.built", build) / name
        kernel = APPS / f"{name}.cl"
        return [program, kernel] if kernel.exists() else [program]

    def captured(self, name, driver=None):
        def capture(folder):
            tool = Tool(folder)
            flags = ["--hang-timeout", HANG_TIMEOUT] if name in HANGING else []
            done = tool.record(*self.command(name), flags=flags,
                               env=driver_settings(driver) if driver else None)
            if done.returncode == 0 and not driver and not has_pocl_3_1():
                pytest.skip(f"{name} does not fault on this system's PoCL")
            assert len(tool.json("list")) == 1, done.stderr

        return self.once(f"{name}.{driver}.captured", capture)

    def capture_flaky(self, tool, name, driver=None):
        """Runs a program that depends on timing until it crashes, and `tool` has its report."""
        for _ in range(CAPTURE_ATTEMPTS):
            done = tool.record(*self.command(name), env=driver_settings(driver) if driver else None)
            if done.returncode < 0:
                assert len(tool.json("list")) == 1, f"it crashed with no report: {done.stderr}"
                return
            shutil.rmtree(tool.home, ignore_errors=True)  # a race may end in a failed call instead
        pytest.skip(f"{name} depends on timing, and did not crash in {CAPTURE_ATTEMPTS} runs")

    def minimized(self, name, driver=None):
        if not HAS_OCLGRIND:
            pytest.skip("without Oclgrind, minimizing a whole program takes minutes")

        def minimize(folder):
            tool = Tool(folder)
            self.copy_into(tool, name, "captured", driver=driver)
            tool.run("minimize", "last", env=driver_settings(driver) if driver else None)

        return self.once(f"{name}.{driver}.minimized", minimize)

    def copy_into(self, tool, name, stage, driver=None):
        shutil.rmtree(tool.home, ignore_errors=True)
        shutil.copytree(getattr(self, stage)(name, driver) / "home", tool.home)
        return tool
