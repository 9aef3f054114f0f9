"""Gives one wrong number, on some devices only, in memory of some form.

Usage: forms.py FORM
"""
import sys

import numpy as np
import pyopencl as cl

SOURCE = """
#if __OPENCL_VERSION__ > 120
#define SLIP(i) 0
#else
#define SLIP(i) (i == 5)
#endif

kernel void paint(write_only image2d_t picture)
{
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(picture, (int2)(x, y), (float4)(0.25f, 0.5f * SLIP(4 * y + x), 1, 1));
}

kernel void narrow(global half *out)
{
    int i = get_global_id(0);
    vstore_half(i == 9 ? NAN : 1.5f + SLIP(i), i, out);
}

kernel void count_up(global double2 *out)
{
    int i = get_global_id(0);
    out[i] += (double2)(1, 1 + 1e-9 * (out[i].x == 6) * SLIP(i));
}

kernel void share(global int *out)
{
    int i = get_global_id(0);
    out[i] += 1;
#ifdef cl_intel_subgroups
    out[i] += i == 5;
#endif
}

kernel void collect(global ulong *out, global int *count)
{
    int i = get_global_id(0);
    out[atomic_inc(count)] = ULONG_MAX - 2 * i - SLIP(i);
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Kernel(cl.Program(context, SOURCE).build(cache_dir=False), sys.argv[1])
zeros = np.zeros(2048, np.uint8)
whole = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=zeros)

if kernel.function_name == "paint":
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    flags = cl.mem_flags.WRITE_ONLY | cl.mem_flags.HOST_NO_ACCESS
    kernel(queue, (4, 4), None, cl.Image(context, flags, form, (4, 4)))
elif kernel.function_name == "narrow":
    kernel(queue, (16,), None, whole.get_sub_region(1024, 32))
    cl.enqueue_map_buffer(queue, whole, cl.map_flags.READ, 0, 2048, np.uint8)
elif kernel.function_name == "share":
    shared = cl.csvm_empty(context, 64, np.int32)
    cl.enqueue_copy(queue, cl.SVM(shared), np.arange(64, dtype=np.int32))
    kernel(queue, (16,), None, cl.SVM(shared[32:]))
elif kernel.function_name == "count_up":
    kernel.set_args(whole)
    for _ in range(9):
        cl.enqueue_nd_range_kernel(queue, kernel, (16,), None)
else:
    kernel(queue, (16,), (4,), whole.get_sub_region(0, 128), whole.get_sub_region(1024, 4))
    cl.enqueue_copy(queue, zeros, whole, is_blocking=False).wait()
queue.finish()
