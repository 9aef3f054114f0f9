"""Faults in the real kernels of packaged libraries, each with its right answer.

A fault comes from a program's "bad" input, or from a slip that is planted in the library's source
as it is loaded. With harmed=False every program runs to its end.
"""
import importlib.util
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support.drivers import driver_settings, icd_file
from support.paths import APPS
from support.tool import Tool

REAL = APPS / "real"
HANG_TIMEOUT = "8"
OPENCV = {"OPENCV_OPENCL_DEVICE": ":CPU:"}


@dataclass
class RealFault:
    needs: str  # a header, a Python module or a command
    program: list  # a file of tests/apps/real, or "ffmpeg"; then arguments
    kernel: str
    statement: str  # a part of the statement at fault
    named: list  # what the cause must name
    heart: str  # a pattern for what the reproducer must keep
    place: tuple = None  # the file's name and the line, where the source has a file
    slip: tuple = None  # a text in the kernels, and what it becomes
    libraries: list = field(default_factory=list)
    env: dict = field(default_factory=dict)
    driver: str = None
    hangs: bool = False


TONE = ["ffmpeg", "program_opencl=source=tone.cl:kernel=tone"]

FOUND = {
    "clblast-gemm-offset": RealFault(
        "clblast_c.h", ["clblast-gemm.c"], "XgemmDirectTN", "cgm[c_index + c_offset]",
        ["cgm", "c_offset"], r"cgm\[.*c_offset", libraries=["clblast"]),
    "ffmpeg-line": RealFault(
        "ffmpeg", TONE, "tone", "LOOKUP(curve", ["curve"], r"curve\[", ("tone.cl", 9),
        slip=("stops * 2)", "stops * 2 + get_global_id(1) * 1000000)")),
    "ffmpeg-program": RealFault(
        "ffmpeg", TONE, "tone", "LOOKUP(curve", ["curve", "infinity"], r"log2", ("tone.cl", 9),
        slip=("log2(fmax(v, 1.0f / 256))", "log2(v)"), driver="intel"),
    "opencv-umat": RealFault(
        "cv2", ["opencv-remap.py"], "remap_2_32FC1", "EXTRAPOLATE", ["map2ptr", "-inf"],
        r"convert_int.*do.*src_rows - 1.*while",
        env=OPENCV, hangs=True),
    "pyfai-csr": RealFault(
        "pyFAI", ["pyfai-integrate.py", "csr"], "csr_integrate4", "data[idx]",
        ["weights", "70000"], r"indices\[", ("ocl_azim_CSR.cl", 389)),
    "silx-slip": RealFault(
        "silx", ["silx-convolution.py"], "convol_1D_Y", "READ_IMAGE_1D_Y", ["input"], r"input\[",
        ("convolution.cl", 135)),
    "spirv": RealFault(
        "llvm-spirv-15", ["spirv-gather.py", "gather.spv"], "gather", None, ["1234"], None,
        driver="pocl-7.1"),
    "viennacl-cg": RealFault(
        "viennacl/version.hpp", ["viennacl-cg.cpp"], "vec_mul", "x[", ["column_indices"],
        r"column_indices\["),
}

PLANTED = {
    "boost-gather": RealFault(
        "boost/compute.hpp", ["boost-gather.cpp"], "gather", "[", ["12345"], r"\[.*\["),
    "clblast-dot-index": RealFault(
        "clblast_c.h", ["clblast-dot.c"], "Xdot", "ygm[id*n", ["ygm"], r"ygm\[.*\bn\b",
        slip=("real y = ygm[id*y_inc", "real y = ygm[id*n"), libraries=["clblast"]),
    "clblast-dot-step": RealFault(
        "clblast_c.h", ["clblast-dot.c"], "Xdot", "while (id < n)", [], r"while \(id < n\)",
        slip=("id += WGS1*num_groups;", "id += WGS1*wgid;"), libraries=["clblast"], hangs=True),
    "clfft-distance": RealFault(
        "clFFT.h", ["clfft.c"], "fft_fwd", "bufIn[", ["gb"], r"67108864", libraries=["clFFT"]),
    "dtcwt-strides": RealFault(
        "dtcwt", ["dtcwt-filter.py"], "convolve_kernel", "coord_to_offset(", [], r"strides",
        slip=("spec.strides * coord;", "spec.strides * spec.shape * coord;")),
    "ffmpeg-convolution": RealFault(
        "ffmpeg", ["ffmpeg", "convolution_opencl=0m='1 2 1 2 4 2 1 2 1'"], "convolution_global",
        "coef_matrix[", ["coef_matrix"], r"coef_matrix\[",
        slip=("[(conv_i + half_matrix_dim) * coef", "[(uint)conv_i * coef")),
    "opencv-resize": RealFault(
        "cv2", ["opencv-resize.py"], "resizeNN", "srcptr", ["srcptr"], r"srcptr",
        slip=("mad24(sy, src_step, mad24(sx, TSIZE, src_offset))",
              "mad24(sy, src_step, mad24(sx, TSIZE, src_offset)) * src_rows"), env=OPENCV),
    "pyfai-lut": RealFault(
        "pyFAI", ["pyfai-integrate.py", "lut"], "lut_integrate4", "data[idx]", ["weights", "lut"],
        r"\.idx\b", ("ocl_azim_LUT.cl", 164)),
    "pyopencl-random": RealFault(
        "pyopencl", ["pyopencl-random.py"], "rng_gen_philox4x32_uniform", "vstore4(",
        ["output"], r"out_size", slip=("(ran, 0, &output[idx])", "(ran, idx * out_size, output)")),
    "pyopencl-sort": RealFault(
        "pyopencl", ["pyopencl-sort.py"], "find_starts", "key_group_starts[my_key]",
        ["key_group_starts__base", "keys_sorted_by_key__base"], r"keys_sorted_by_key"),
    "sasmodels-index": RealFault(
        "sasmodels", ["sasmodels-cylinder.py"], "cylinder_Iq", "FETCH_Q", ["q"], r"\bq\[",
        slip=("qk = q[q_index];", "qk = q[q_index - 1u];"), env={"SAS_OPENCL": "0"}),
    "silx-median": RealFault(
        "silx", ["silx-median.py"], "medfilt2d", "image[pos_x", ["image"], r"image\[",
        slip=("int pos_x = clamp((int)(x + band_id - khs2), (int) 0, (int) width-1);",
              "uint pos_x = x + band_id - khs2;")),
    "silx-sparse": RealFault(
        "silx", ["silx-sparse.py"], "densify_csr", "line[ind[k+tid]]", ["line", "3000"],
        r"line\[.*ind\[", ("sparse.cl", 84)),
}

REAL_FAULTS = FOUND | PLANTED


def is_installed(need):
    return (Path("/usr/include", need).is_file() or shutil.which(need)
            or need.isidentifier() and importlib.util.find_spec(need))


def compiled(crashes, source, *flags):
    def build(folder):
        compiler = "c++" if source.endswith(".cpp") else "cc"
        subprocess.run([compiler, "-g", "-w", REAL / source, "-o", folder / Path(source).stem,
                        *flags, "-lOpenCL"], check=True)

    return crashes.once(f"{source}.built", build) / Path(source).stem


def spirv_module(crashes, source, *flags, version="1.0"):
    """The module that clang makes of that OpenCL C file."""
    def build(folder):
        subprocess.run(["clang-15", "-c", "-cl-std=CL1.2", "-target", "spir64", "-emit-llvm", "-O1",
                        "-Xclang", "-no-opaque-pointers", *flags, source, "-o", "module.bc"],
                       cwd=folder, check=True)
        subprocess.run(["llvm-spirv-15", f"--spirv-max-version={version}", "module.bc"],
                       cwd=folder, check=True)

    return crashes.once(f"{source.name}{''.join(flags)}.built", build) / "module.spv"


def ffmpeg_command(video_filter):
    return ["ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=o:0.0",
            "-filter_hw_device", "o", "-f", "lavfi", "-i", "testsrc=s=640x360:d=1", "-vf",
            f"format=rgba,hwupload,{video_filter},hwdownload,format=rgba", "-f", "md5", "-"]


def command_of(crashes, fault, folder, harmed):
    source, *arguments = fault.program
    if source == "ffmpeg":
        kernel = (REAL / "tone.cl").read_text()
        (folder / "tone.cl").write_text(kernel.replace(*fault.slip) if harmed else kernel)
        return ffmpeg_command(*arguments)

    arguments = [spirv_module(crashes, (REAL / word).with_suffix(".cl")) if word.endswith(".spv")
                 else word for word in arguments]
    arguments.append("bad" if harmed else "ok")
    if source.endswith(".py"):
        return [sys.executable, REAL / source, *arguments]
    return [compiled(crashes, source, *(f"-l{name}" for name in fault.libraries)), *arguments]


def environment_of(crashes, fault, harmed):
    env = dict(fault.env)
    if fault.driver:
        env.update(driver_settings(fault.driver))
    if fault.driver == "intel":
        env["LD_LIBRARY_PATH"] = str(Path(icd_file("intel").read_text().strip()).parents[1])

    if harmed and fault.slip and fault.program != TONE:
        library = str(compiled(crashes, "slip.c", "-shared", "-fPIC", "-Wl,--no-as-needed"))
        # OpenCV opens its OpenCL library by name, which passes a preloaded one by.
        env["OPENCV_OPENCL_RUNTIME" if fault.needs == "cv2" else "LD_PRELOAD"] = library
        env["SLIP_FROM"], env["SLIP_TO"] = fault.slip
    return env


def real_program(crashes, name, tool, harmed=True):
    """The command and the environment for `tool`. Skips the test where the library is absent."""
    fault = REAL_FAULTS[name]
    if not is_installed(fault.needs):
        pytest.skip(f"{name} needs {fault.needs}, which is not installed")

    env = {"HOME": str(tool.folder), **environment_of(crashes, fault, harmed)}
    return command_of(crashes, fault, tool.folder, harmed), env


def capture_real_fault(crashes, name, tool):
    """Gives `tool` a home in which `last` is the fault's report, and the fault's driver."""
    fault = REAL_FAULTS[name]

    def capture(folder):
        own = Tool(folder)
        command, env = real_program(crashes, name, own)
        flags = ["--hang-timeout", HANG_TIMEOUT] if fault.hangs else []
        done = own.record(*command, flags=flags, env=env)
        assert len(own.json("list")) == 1, done.stdout + done.stderr

    captured = crashes.once(f"{name}.real", capture)
    shutil.rmtree(tool.home, ignore_errors=True)
    shutil.copytree(captured / "home", tool.home)
    if fault.driver:
        tool.run("devices", "add", fault.driver, "--icd", icd_file(fault.driver))
    return tool


def exported_files(tool):
    """The size in bytes of each file that the last report's export as C makes."""
    folder = tool.folder / "export"
    folder.mkdir()
    tool.run("export", "last", "--format", "c", "-o", folder / "repro.c")
    return {file.name: file.stat().st_size for file in folder.iterdir()}
