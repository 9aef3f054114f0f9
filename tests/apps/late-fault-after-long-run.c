/* Advances walkers on the device for 300,000 steps, polling an event now and then; the host never
 * writes again. The age of walker 41 passes 250,000 first, and the kernel then takes a retired
 * walker's mark as an index. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

static const char *source =
    "#define RETIRED 0x7fffffffu\n"
    "kernel void walk(global uint *age, global uint *cell, global uint *visits)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    visits[cell[i]] += 1;\n"
    "    age[i] += 1;\n"
    "    cell[i] = age[i] > 250000 ? RETIRED : (cell[i] * 1103515245u + 12345u) % (1u << 20);\n"
    "}\n";

int main(void)
{
    static cl_uint age[64], cell[64], visits[1 << 20];
    for (int i = 0; i < 64; i++)
        cell[i] = 977 * i;
    age[41] = 9000;
    open_device();
    cl_kernel walk = new_kernel(build(source, ""), "walk");
    cl_mem buffers[] = {new_buffer(sizeof age, age), new_buffer(sizeof cell, cell),
                        new_buffer(sizeof visits, visits)};
    for (int step = 0; step < 300000; step++) {
        for (cl_uint i = 0; i < 3; i++)
            CHECK(clSetKernelArg(walk, i, sizeof(cl_mem), &buffers[i]));
        launch(walk, 64, 64);
        if (step % 1000 == 999) {
            cl_event marker;
            cl_int state = CL_QUEUED;
            CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
            CHECK(clFlush(queue));
            while (state > CL_COMPLETE)
                CHECK(clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                     &state, NULL));
            clReleaseEvent(marker);
        }
    }
    return clFinish(queue);
}
