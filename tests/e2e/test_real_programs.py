"""Packaged programs give the same results recorded as unrecorded, and no report."""
import glob
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

from support.faults import only_report, recorded

pytestmark = pytest.mark.slow

STARPU_EXAMPLES = ["vector_scal", "block", "variable", "incrementer", "fblock", "matvecmult",
                   "binary"]

PYOPENCL = """
import numpy as np, pyopencl as cl, pyopencl.array as array, pyopencl.scan as scan
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
values = array.to_device(queue, np.arange(5000, dtype=np.int32))
print(array.sum(values * 3 + 1).get())
print(scan.InclusiveScanKernel(queue.context, np.int32, "a+b", neutral="0")(values).get()[-1])
"""

OPENCV = """
import cv2, hashlib, numpy as np
assert cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()
image = cv2.UMat((np.arange(256 * 256) * 7 % 251).astype(np.uint8).reshape(256, 256))
print(hashlib.sha256(cv2.medianBlur(cv2.blur(image, (5, 5)), 3).get().tobytes()).hexdigest())
"""


def installed(pattern):
    found = glob.glob(pattern) or [shutil.which(pattern)]
    if not found[0]:
        pytest.skip(f"{pattern} is not installed")
    return sorted(found)


def compare(tool, *command, essence=lambda output: output, env=None):
    """Returns the status and the essence of the output, which both runs share."""
    done = tool.record(*command, env=env)
    plain = tool.execute(*command, env=env)

    assert "crashtool:" not in done.stderr
    assert (done.returncode, essence(done.stdout)) == (plain.returncode, essence(plain.stdout))
    assert tool.json("list") == []
    return done.returncode, essence(done.stdout)


def test_pyopencl(tool):
    assert compare(tool, sys.executable, "-c", PYOPENCL) == (0, "37497500\n12497500\n")


def test_opencv(tool):
    pytest.importorskip("cv2")
    status, _ = compare(tool, sys.executable, "-c", OPENCV, env={"OPENCV_OPENCL_DEVICE": ":CPU:"})
    assert status == 0


@pytest.fixture
def starpu(tool):
    tool.env.update(STARPU_OPENCL_ON_CPUS="1", STARPU_NOPENCL="1", STARPU_NCPU="0",
                    STARPU_HOME=str(tool.folder))
    return lambda name: installed(f"/usr/lib/*/starpu/examples/{name}")[0]


@pytest.mark.parametrize("name", STARPU_EXAMPLES)
def test_starpu(tool, starpu, name):
    status, _ = compare(tool, starpu(name), essence=lambda output: None)
    assert status == 0


def test_a_fault_passes_through_starpus_handlers(tool, starpu):
    kernels = tool.folder / "kernels" / "examples" / "incrementer"
    kernels.mkdir(parents=True)
    (kernels / "incrementer_kernels_opencl_kernel.cl").write_text(
        "kernel void incrementer(global float *v) { v[-(1L << 40)] = 1; }\n")
    recorded(tool, "layer", starpu("incrementer"), cwd=tool.folder / "kernels",
             status=-signal.SIGSEGV)

    report = only_report(tool)
    assert (report["kernel"], report["fault"]["access"]) == ("incrementer", "write")


@pytest.mark.parametrize("routine", ["xaxpy", "xdot"])
def test_clblast(tool, routine):
    def counts(output):
        return re.findall(r"(\d+) test\(s\) (passed|failed)", output)

    status, found = compare(tool, *installed(f"clblast_test_{routine}"), "-q", essence=counts)
    assert status == 0 and found


def test_clpeak(tool):
    def without_numbers(output):
        return re.sub(r"[\d.]+", "", output)

    status, output = compare(tool, *installed("clpeak"), "--kernel-latency",
                             essence=without_numbers)
    assert status == 0 and "latency" in output


@pytest.mark.parametrize("name", ["avgblur_opencl", "unsharp_opencl"])
def test_ffmpeg(tool, name):
    status, output = compare(
        tool, *installed("ffmpeg"), "-v", "error", "-init_hw_device", "opencl=device:0.0",
        "-filter_hw_device", "device", "-f", "lavfi", "-i", "testsrc=d=0.2:s=128x128", "-vf",
        f"format=rgba,hwupload,{name},hwdownload,format=rgba", "-f", "md5", "-")
    assert status == 0 and output.startswith("MD5=")


def test_piglit(tool):
    """Its programs make many invalid calls on purpose. Only one that fails may get a report."""
    programs = [path for kind in ("api", "custom")
                for path in installed(f"/usr/lib/*/piglit/bin/cl-{kind}-*")]
    crashes, failed = 0, set()
    for program in programs:
        plain, done = tool.execute(program), tool.record(program)
        results = [(run.returncode, re.findall('"result": "(\\w+)"', run.stdout))
                   for run in (plain, done)]
        assert results[0] == results[1], Path(program).name
        crashes += plain.returncode < 0
        failed |= {Path(program).name} if plain.returncode else set()

    reports = tool.json("list")
    assert sum(report["kind"] == "signal" for report in reports) == crashes
    assert {report["application"] for report in reports} <= failed
