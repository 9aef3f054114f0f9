"""PyOpenCL's ElementwiseKernel takes its length from the first array, and y is 3 elements short."""
import os
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as array
from pyopencl.elementwise import ElementwiseKernel

queue = cl.CommandQueue(cl.create_some_context(False))
x = array.to_device(queue, np.ones(1003, "f"))
y = array.to_device(queue, np.ones(1000, "f"))
ElementwiseKernel(queue.context, "float *x, float *y", "x[i] += y[i]", "add")(x, y)
print(x.get()[-4:])
if "abort" in sys.argv:
    os.abort()
