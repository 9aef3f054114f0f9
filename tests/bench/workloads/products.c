/* Multiplies a matrix by itself again and again, with CLBlast. */
#include "../../apps/real/opencl_setup.h"

#include <clblast_c.h>
#include <stdio.h>

int main(void)
{
    size_t n = 250;
    open_device();
    cl_mem a = buffer_of_floats(n * n);
    cl_mem c = buffer_of_floats(n * n);
    for (int i = 0; i < 20; i++) {
        if (CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                         a, 0, n, a, 0, n, 0.5f, c, 0, n, &queue, NULL))
            return 1;
    }
    printf("%.3f\n", first_float(c));
    CLBlastClearCache();
    return 0;
}
