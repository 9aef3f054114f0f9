"""Adds up each work-group's numbers. The last steps count on work-items running in lockstep."""
import numpy as np
import pyopencl as cl

SOURCE = """kernel void total(global const int *x, global int *out)
{
    local int s[64];
    int i = get_local_id(0);
    s[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 32; step > 0; step /= 2) {
        if (i < step)
            s[i] += s[i + step];
        if (step > 16)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i == 0)
        out[get_group_id(0)] = s[0];
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
x = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones(1024, np.int32))
sums = np.zeros(16, np.int32)
out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=sums)

cl.Program(context, SOURCE).build().total(queue, (1024,), (64,), x, out)
cl.enqueue_copy(queue, sums, out)
print(sums.sum())
