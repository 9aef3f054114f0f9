"""Doubles a small array with PyCUDA. Nothing goes wrong in it."""
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""__global__ void doublify(float *a)
{
    int idx = threadIdx.x + threadIdx.y * 4;
    a[idx] *= 2;
}

struct weights { char unit; float of[2]; };

__device__ float scaled(float value, int factor)
{
    return value * factor;
}

__global__ void blend(float *a, weights w, int rounds)
{
    __shared__ float tile[128];
    int t = threadIdx.x;
    float sum = 0;
    tile[t] = a[t];
    __syncthreads();
    for (int i = 0; i < rounds; i++)
        sum += scaled(tile[15 - t], i) * w.of[1];
    a[t] = sum;
}
""")
numbers = np.arange(16, dtype=np.float32)
module.get_function("doublify")(cuda.InOut(numbers), block=(4, 4, 1))
weights = np.array([0, 0.25, 0.5], np.float32).view("V12")[0]
module.get_function("blend")(cuda.InOut(numbers), weights, np.int32(3), block=(16, 1, 1))
print(numbers[0])
