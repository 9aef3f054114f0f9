"""Random numbers from PyOpenCL, whose kernel includes the headers of Random123."""
import numpy as np
import pyopencl as cl
from pyopencl.clrandom import PhiloxGenerator

queue = cl.CommandQueue(cl.create_some_context(False))
numbers = PhiloxGenerator(queue.context, seed=1).uniform(queue, 100000, np.float32)
print("%.0f" % numbers.get().sum())
