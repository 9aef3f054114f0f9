"""A launch gives the size of its shared memory in elements, not in bytes.

After github.com/numba/numba/issues/5025.
"""
import numpy as np

# Numba's CUDA target still uses a name that NumPy 2.5 has dropped.
np.row_stack = np.vstack
from numba import cuda, float64  # noqa: E402


@cuda.jit(lineinfo=True)
def reverse(values):
    staged = cuda.shared.array(0, float64)
    i = cuda.threadIdx.x
    staged[i] = values[i]  # faults
    cuda.syncthreads()
    values[i] = staged[1023 - i]


values = cuda.to_device(np.arange(1024.0))
reverse[1, 1024, 0, 1024](values)  # at fault
print(values.copy_to_host()[0])
