"""`crashtool check` against the whole program on Oclgrind, on libraries with a planted mistake.

Both get the same command and are measured in seconds of a processor, after one plain run that
fills the program's own caches. Oclgrind has its default checks only, so no races and no
uninitialized values, and is stopped once it has taken MOST_RATIO times as long.
"""
import os
import resource
import signal
import sys
import tempfile
from pathlib import Path

from support.crashes import Crashes
from support.real_faults import compiled, ffmpeg_command
from support.tool import Tool

MOST_RATIO = int(os.environ.get("MOST_RATIO", 30))
FOLDER = Path(__file__).parent / "workloads"
OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
LAST_KEYS = "if (psc_unit_base + psc_offset < psc_interval_end)"
LAST_TILES = "b_conjugate, kSizeN, kSizeK);"


def with_clblast(tool):
    tool.execute("cc", "-g", "-w", FOLDER / "products.c", "-o", "products", "-lclblast", "-lOpenCL",
                 status=0)
    return [tool.folder / "products"]


# The name, the command, the slip, and the rule that must find it.
WORKLOADS = [
    ("CLBlast", with_clblast,
     (LAST_TILES + "\n      barrier(CLK_LOCAL_MEM_FENCE);", LAST_TILES), "data-race"),
    ("PyOpenCL", lambda _: [sys.executable, FOLDER / "sorting.py"],
     (LAST_KEYS, LAST_KEYS.replace("<", "<=")), "bad-access"),
    ("silx", lambda _: [sys.executable, FOLDER / "frames.py"],
     ("(int) 0, (int) width-1);", "(int) 0, (int) width);"), "bad-access"),
    ("ffmpeg", lambda _: ffmpeg_command("convolution_opencl=0m='1 2 1 2 4 2 1 2 1'"),
     ("(conv_j + half_matrix_dim)];", "(conv_j + half_matrix_dim + 1)];"), "bad-access"),
]


def processor_seconds(action):
    def so_far():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = so_far()
    result = action()
    return so_far() - start, result


def measure(tool, command, env):
    tool.run("devices")
    tool.execute(*command, env=env, status=0)
    checking, findings = processor_seconds(
        lambda: tool.json("check", "--", *command, env=env, status=1))

    limit = int(MOST_RATIO * checking) + 1
    whole, done = processor_seconds(lambda: tool.execute(
        "prlimit", f"--cpu={limit}", *command, env={**env, "OCL_ICD_VENDORS": OCLGRIND}))
    was_stopped = -done.returncode in (signal.SIGKILL, signal.SIGXCPU)
    assert was_stopped or done.returncode == 0, f"status {done.returncode}: {done.stderr}"
    return checking, whole, was_stopped, {finding["rule"] for finding in findings}


def main():
    print(f"{'library':<9} {'check':>8} {'Oclgrind':>10} {'ratio':>7}  found")
    with tempfile.TemporaryDirectory() as folder:
        crashes = Crashes(Path(folder) / "programs")
        slip = compiled(crashes, "slip.c", "-shared", "-fPIC", "-Wl,--no-as-needed")
        for name, command, (before, after), rule in WORKLOADS:
            if sys.argv[1:] and name not in sys.argv:
                continue

            tool = Tool(Path(folder) / name)
            # PyOpenCL's cache would keep the source as it was before the slip.
            env = {"HOME": str(tool.folder), "LD_PRELOAD": str(slip), "SLIP_FROM": before,
                   "SLIP_TO": after, "PYOPENCL_NO_CACHE": "1"}
            checking, whole, was_stopped, rules = measure(tool, command(tool), env)
            assert rule in rules, f"{name}: the planted {rule} is not among {rules}"

            sign = ">" if was_stopped else " "
            print(f"{name:<9} {checking:>6.1f} s {sign}{whole:>7.1f} s "
                  f"{sign}{whole / checking:>6.1f}  {', '.join(sorted(rules))}", flush=True)


if __name__ == "__main__":
    main()
