/* A batch of transforms with clFFT. "bad" gives far too great a distance between them. */
#include "opencl_setup.h"

#include <clFFT.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    size_t length = 1024;
    size_t batch = 64;
    size_t distance = argc > 1 && strcmp(argv[1], "bad") == 0 ? length * length * batch : length;

    open_device();
    cl_mem signal = buffer_of_floats(2 * length * batch);

    clfftPlanHandle plan;
    clfftSetup(&(clfftSetupData){clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0});
    clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &length);
    clfftSetPlanBatchSize(plan, batch);
    clfftSetPlanDistance(plan, distance, distance);
    clfftBakePlan(plan, 1, &queue, NULL, NULL);
    clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &signal, NULL, NULL);

    printf("%.1f\n", first_float(signal));
    return 0;
}
