/* Queues so many good launches, then one that faults, then 2,000 more, before any of them runs. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

int main(int argc, char **argv)
{
    int before = argc > 1 ? atoi(argv[1]) : 0;
    open_device();
    cl_program program = build("kernel void poke(global int *a, long at) { a[at] = 1; }", "");
    cl_kernel poke = new_kernel(program, "poke");
    cl_mem cells = new_buffer(64, NULL);
    CHECK(clSetKernelArg(poke, 0, sizeof cells, &cells));

    cl_event gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    for (int i = 0; i <= before + 2000; i++) {
        cl_long at = i == before ? 1L << 40 : i % 16;
        CHECK(clSetKernelArg(poke, 1, sizeof at, &at));
        launch(poke, 1, 1);
    }

    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return clFinish(queue);
}
