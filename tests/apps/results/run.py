"""Launches kernels on 256 floats, and reads their results.

Usage: run.py FILE OPTIONS KERNEL[*TIMES]...
"""
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

COUNT = 256
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = Path(__file__).with_name(sys.argv[1]).read_text()
program = cl.Program(context, source).build(sys.argv[2], cache_dir=False)


def buffer_of(array):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def third_argument(name):
    if name == "largest":
        return np.uint32(COUNT)
    if name == "convert":
        # Memory with no contents of its own, but with garbage that a replay cannot know.
        buffer_of(np.full(COUNT, 3, np.float32)).release()
        return cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * COUNT)
    return buffer_of(np.zeros(1, np.int32))


x = buffer_of(np.random.RandomState(1).rand(COUNT).astype(np.float32))
for word in sys.argv[3:]:
    name, _, times = word.partition("*")
    kernel = cl.Kernel(program, name)
    results = np.zeros(COUNT * (8 if name in ("pad", "locate") else 1), np.int32)
    out = buffer_of(results)
    third = third_argument(name)
    kernel.set_args(*(x, out, third)[:kernel.num_args])
    for _ in range(int(times or 1)):
        cl.enqueue_nd_range_kernel(queue, kernel, (COUNT,), None if name == "rank" else (8,))
    cl.enqueue_copy(queue, results, out)
    print(name, results[:4], results.view(np.float32)[:4])
