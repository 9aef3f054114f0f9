"""Gathers with a CuPy kernel. With "bad", one index is far out of range."""
import sys

import cupy as cp

gather = cp.RawKernel("""extern "C" __global__
void gather(float *out, const float *values, const int *indices, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = values[indices[i]];
}
""", "gather")
indices = 999 - cp.arange(1000, dtype=cp.int32)
if sys.argv[1] == "bad":
    indices[613] = 2000000000

values = cp.arange(1000, dtype=cp.float32) * 2
out = cp.empty_like(values)
gather((4,), (256,), (out, values, indices, cp.int32(1000)))  # at fault
print((out * 2).sum())
