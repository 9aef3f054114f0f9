/* A dot product with CLBlast. */
#include "opencl_setup.h"

#include <clblast_c.h>
#include <stdio.h>

int main(void)
{
    size_t n = 40000;

    open_device();
    cl_mem x = buffer_of_floats(n);
    cl_mem y = buffer_of_floats(n);
    cl_mem dot = buffer_of_floats(1);
    if (CLBlastSdot(n, dot, 0, x, 0, 1, y, 0, 1, &queue, NULL))
        return 1;

    printf("%.0f\n", first_float(dot));
    CLBlastClearCache();
    return 0;
}
