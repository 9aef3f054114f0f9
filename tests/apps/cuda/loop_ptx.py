"""Steps through a table, one launch for each step, until it leaves the table.

With "opencl", it uses OpenCL first.
With "then-opencl", the fault is OpenCL's, after sound launches.
"""
import ctypes
import sys

from driver_api import call, made_by, start

PTX = """.version 8.0
.target sm_90
.address_size 64
.visible .entry step(.param .u64 table, .param .u32 stride)
{
    .reg .b32 %r<2>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [table];
    ld.param.u32 %r0, [stride];
    ld.global.u32 %r1, [%rd0];
    add.s32 %r1, %r1, %r0;
    st.global.u32 [%rd0], %r1;
    shr.u32 %r1, %r1, 16;
    mad.wide.u32 %rd1, %r1, 4096, %rd0;
    ld.global.u32 %r1, [%rd1];
    ret;
}
"""


def use_opencl(index):
    import numpy as np
    import pyopencl as cl
    queue = cl.CommandQueue(cl.create_some_context(False))
    program = cl.Program(queue.context, "kernel void poke(global int *a, int i) { a[i] = 1; }")
    program.build().poke(queue, (1,), None, cl.Buffer(queue.context, 0, 64), np.int32(index))
    queue.finish()


if "opencl" in sys.argv:
    use_opencl(0)

kernel = start(PTX, "step")
table, stride = made_by("cuMemAlloc_v2", 4), ctypes.c_int()
call("cuMemsetD32_v2", table, 0, 1)
parameters = (ctypes.c_void_p * 2)(ctypes.addressof(table), ctypes.addressof(stride))
for number in range(100 if "then-opencl" in sys.argv else 43692):
    stride.value = 1 + number % 2
    call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
call("cuCtxSynchronize")
use_opencl(-2000000000)
