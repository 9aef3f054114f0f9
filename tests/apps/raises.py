"""Meets an error of OpenCL's, and deals with it in the way that its argument names."""
import sys

import pyopencl as cl

way = sys.argv[1]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)

if way == "build":
    cl.Program(context, """#include <pyopencl-complex.h>
kernel void twice(global cfloat_t *x) {
 x[0] = cfloat_mul(x[0], 2.0f);
}""").build()

fill = cl.Program(context, "kernel void fill(global int *out) { out[0] = 1; }").build().fill
try:
    fill(queue, (1000,), (64,), cl.Buffer(context, cl.mem_flags.READ_WRITE, 4))
except cl.Error as error:
    if way == "raise":
        raise
    if way == "wrap":
        raise RuntimeError("the device cannot do it") from error
    if way == "exit":
        sys.exit(1)

raise ValueError("this has nothing to do with the device")
