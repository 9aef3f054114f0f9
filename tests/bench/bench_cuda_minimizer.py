"""The minimizer's cost and result for a PyCUDA source of 2,000 tokens, on `ptx`."""
import ctypes
import os
import tempfile
from pathlib import Path

from cvise import children_cpu_seconds
from support.cuda import ON_PTX, PROGRAMS, pycuda_python
from support.tool import Tool

MOST_SECONDS, MOST_TOKENS = 60, 80
PR_SET_CHILD_SUBREAPER = 36
ROW = "{:<10} {:>7} {:>10} {:>13} {:>6} {:>5}  {}"


def cpu_seconds():
    """With the workers that outlived the processes that started them."""
    try:
        while True:
            os.wait()
    except ChildProcessError:
        return children_cpu_seconds()


def main(folder):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    print(ROW.format("verb", "CPU s", "candidates", "tokens before", "after", "bytes", "aim"))
    for verb in "minimize", "triage":
        tool = Tool(folder / verb)
        python = pycuda_python(tool)
        tool.record(python, PROGRAMS / "particles_pycuda.py", flags=ON_PTX, status=1)

        before = cpu_seconds()
        tool.run(verb, "last")
        seconds = cpu_seconds() - before
        result = tool.json("show", "last")["reproducer"]
        is_met = seconds <= MOST_SECONDS and result["tokens_after"] <= MOST_TOKENS
        print(ROW.format(verb, f"{seconds:.1f}", result["candidates"], result["tokens_before"],
                         result["tokens_after"], result["data_after"],
                         "met" if is_met else "missed"), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
