"""The programs of tests/apps/faults, and the ways of getting the recorder into them."""
import signal
import subprocess
from pathlib import Path

from support.paths import APPS, CRASHTOOL, RECORDER

SOURCES = APPS / "faults"
SEGV = -signal.SIGSEGV
ABRT = -signal.SIGABRT


def built(crashes, source, *flags):
    """The program or library made from that file, once in a run."""
    def build(folder):
        compiler = "c++" if source.endswith(".cpp") else "cc"
        subprocess.run([compiler, "-g", SOURCES / source, "-o", folder / Path(source).stem, *flags],
                       check=True)

    name = "".join([source, *map(str, flags)]).replace("/", "_")
    return crashes.once(name, build) / Path(source).stem


def endings(crashes):
    return built(crashes, "endings.c", "-lOpenCL", "-pthread")


def fake_driver(crashes, vendor):
    """The library of a fake driver, by the name and in the manner of the real one."""
    def build(folder):
        def library(name, *sources):
            subprocess.run(["cc", "-g", "-O1", "-D_FORTIFY_SOURCE=2", "-shared", "-fPIC", "-o",
                            folder / name, *sources, f"-Wl,-rpath,{folder}"],
                           cwd=SOURCES, check=True)

        if vendor == "amd":
            library("libhsa-runtime64.so.1", "fake-hsa.c", "-pthread")
        name, *parts = drivers(folder)[vendor]
        library(name, "fake-gpu.c", *parts)

    def drivers(folder):
        return {"nvidia": ["fake-gpu", "fake-nvidia.c"],
                "amd": ["libamdocl64.so", "fake-amd.c", folder / "libhsa-runtime64.so.1"],
                "intel": ["libigdrcl.so", "fake-intel.c"],
                "intel-reset": ["libigdrcl.so", "fake-intel.c", "-DWITHOUT_ADDRESS"]}

    folder = crashes.once(f"fake-{vendor}", build)
    return folder / drivers(folder)[vendor][0]


def use_fake_gpu(tool, crashes, vendor="nvidia"):
    """Makes the fake driver the only one."""
    (tool.folder / "vendors" / "pocl.icd").unlink()
    (tool.folder / "vendors" / "fake.icd").write_text(f"{fake_driver(crashes, vendor)}\n")


def api_corners(tool, crashes):
    use_fake_gpu(tool, crashes)
    return built(crashes, "api-corners.c", "-lOpenCL")


def recorded(tool, way, *command, env=None, **options):
    """Runs a command under "run", with the recorder as a "layer", or by "preload"."""
    if way == "run":
        return tool.execute(CRASHTOOL, "run", "--", *command, env=env, **options)

    variable = {"layer": "OPENCL_LAYERS", "preload": "LD_PRELOAD"}[way]
    return tool.execute(*command, env={variable: str(RECORDER), **(env or {})}, **options)


def only_report(tool):
    assert len(tool.json("list")) == 1
    return tool.json("show", "last")


def trace_text(tool):
    tool.run("export", "last", "--format", "report", "-o", "last.crash")
    return tool.execute("tar", "-xOf", "last.crash", "trace.jsonl", status=0).stdout


def functions(frames):
    return [frame["function"] for frame in frames]


def arguments(frame):
    return {pair["name"]: pair["value"] for pair in frame["arguments"]}


def line_of(path, text):
    lines = path.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)
