"""A kernel loads vectors from a slice that starts at an odd element.

After github.com/apache/tvm/issues/8540.
"""
import cupy as cp
import numpy as np

copy = cp.RawKernel("""extern "C" __global__
void copy_vectors(float *out, const float *values)
{
    ((float4 *)out)[threadIdx.x] = ((const float4 *)values)[threadIdx.x];
}
""", "copy_vectors")
values = cp.asarray(np.arange(129, dtype=np.float32))
out = cp.empty(128, cp.float32)
copy((1,), (32,), (out, values[1:]))  # at fault
print(out.get().sum())
