"""The system's PoCL, and the drivers that scripts/extra-drivers sets up."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

SYSTEM_POCL = Path("/etc/OpenCL/vendors/pocl.icd")
EXTRA_DRIVERS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "opencl-drivers"
HAS_OCLGRIND = bool(shutil.which("oclgrind"))
DRIVERS = ["pocl-3.1", "pocl-5.0", "pocl-7.1", "intel", "oclgrind", "rusticl"]


def has_pocl_3_1():
    """Debian 12's, whose own bugs some of the programs meet."""
    return "libpocl.so.2.10." in SYSTEM_POCL.read_text()


def icd_file(driver):
    """The driver's .icd file. Skips the test where the driver is absent."""
    path = EXTRA_DRIVERS / driver / f"{driver}.icd"
    if not path.exists():
        pytest.skip(f"the driver {driver} is not set up: run scripts/extra-drivers")
    return path


def driver_settings(driver):
    """The environment in which a program sees that driver alone."""
    settings = {"OCL_ICD_VENDORS": str(icd_file(driver).parent)}
    if driver == "rusticl":
        settings["RUSTICL_ENABLE"] = "llvmpipe"
    return settings


def idle_driver_settings(folder):
    """Builds a driver that does nothing in that new folder, and gives the same for it."""
    folder.mkdir()
    library = folder / "libidle.so"
    subprocess.run(["cc", "-O2", "-g", "-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=300",
                    Path(__file__).with_name("idle_opencl_driver.c"), "-o", library], check=True)
    (folder / "idle.icd").write_text(f"{library}\n")
    return {"OCL_ICD_VENDORS": str(folder)}
