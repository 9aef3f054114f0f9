"""Gathers with a Numba kernel. With "bad", one index is far out of range."""
import sys

import numpy as np

# Numba's CUDA target still uses a name that NumPy 2.5 has dropped.
np.row_stack = np.vstack
from numba import cuda  # noqa: E402


@cuda.jit
def twice(values):
    values[cuda.threadIdx.x] *= 2


@cuda.jit(lineinfo=True)
def gather(out, values, indices):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = values[indices[i]]


indices = np.arange(1000, dtype=np.int32)[::-1].copy()
if sys.argv[1] == "bad":
    indices[613] = 2000000000

values = cuda.to_device(np.arange(1000, dtype=np.float32))
chosen = cuda.to_device(indices)
out = cuda.device_array(1000, np.float32)
twice[1, 1000](values)
gather[4, 256](out, values, chosen)  # at fault
twice[1, 1000](out)
print(out.copy_to_host().sum())
