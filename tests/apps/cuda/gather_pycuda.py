"""Gathers with a PyCUDA kernel. With "bad", one index is far out of range."""
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""__global__ void twice(float *values)
{
    values[threadIdx.x] *= 2;
}

__global__ void gather(float *out, const float *values, const int *indices, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = values[indices[i]];
}
""")
indices = np.arange(1000, dtype=np.int32)[::-1].copy()
if sys.argv[1] == "bad":
    indices[613] = 2000000000

values = cuda.to_device(np.arange(1000, dtype=np.float32))
chosen = cuda.to_device(indices)
out = cuda.mem_alloc(4000)
twice, gather = module.get_function("twice"), module.get_function("gather")
twice(values, block=(1000, 1, 1))
gather(out, values, chosen, np.int32(1000), block=(256, 1, 1), grid=(4, 1))  # at fault
twice(out, block=(1000, 1, 1))
print(cuda.from_device(out, 1000, np.float32).sum())
