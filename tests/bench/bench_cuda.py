"""What recording costs a CUDA program: against a driver that does nothing, and on a GPU."""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support.paths import CRASHTOOL

WORKLOADS = Path(__file__).parent / "workloads"
RECORDED = [CRASHTOOL, "run", "--"]


def measure_idle(folder):
    driver, program = folder / "libcuda.so.1", folder / "idle_launches"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1",
                    WORKLOADS / "idle_cuda_driver.c", "-o", driver], check=True)
    subprocess.run(["cc", "-O2", WORKLOADS / "idle_launches.c", driver, f"-Wl,-rpath,{folder}",
                    "-o", program], check=True)
    costs = [float(subprocess.check_output([*RECORDED, program]))
             - float(subprocess.check_output([program])) for _ in range(5)]
    print(f"a launch, with a driver that does nothing: {statistics.median(costs):.0f} ns")


def start(*command):
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def burst(process):
    """A workload does its work once for each line that it reads, and prints the seconds."""
    process.stdin.write(b"\n")
    return float(process.stdout.readline())


def ratios_of_one_pair(command, bursts):
    with start(*RECORDED, *command) as recorded, start(*command) as plain:
        times = [(burst(recorded), burst(plain)) for _ in range(1 + bursts)][1:]
    return sum(pair[0] for pair in times) / sum(pair[1] for pair in times), times[-1][1]


def measure(name, pairs, bursts, *command):
    ratios, seconds = zip(*(ratios_of_one_pair(command, bursts) for _ in range(pairs)))
    print(f"{name}: {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}), "
          f"with bursts of {statistics.median(seconds):.2f} s", flush=True)


def main(folder):
    os.environ["CRASHTOOL_HOME"] = str(folder)
    measure_idle(folder)
    if not Path("/dev/nvidiactl").exists():
        print("The cost on a GPU is not measured: there is none of NVIDIA's.")
        return

    program = folder / "tiny_launches"
    subprocess.run(["nvcc", "-O2", WORKLOADS / "tiny_launches.cu", "-o", program], check=True)
    measure("tiny launches", 9, 3, program)
    measure("training steps", 3, 6, sys.executable, WORKLOADS / "training_steps.py")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
