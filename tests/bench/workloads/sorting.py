"""Sorts a million keys with PyOpenCL's radix sort, and takes their running sum."""
import numpy as np
import pyopencl as cl
import pyopencl.array as array
from pyopencl.algorithm import RadixSort

queue = cl.CommandQueue(cl.create_some_context(False))
keys = array.to_device(queue, np.random.RandomState(0).randint(0, 1 << 16, 1000003).astype("i"))
sort = RadixSort(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
(ordered,), _ = sort(keys, key_bits=16)
print(array.cumsum(ordered).get()[-1])
