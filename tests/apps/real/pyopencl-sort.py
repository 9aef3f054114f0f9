"""Groups values by key with PyOpenCL's sorter. "bad" has one key far past their stated number."""
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as array
from pyopencl.algorithm import KeyValueSorter

queue = cl.CommandQueue(cl.create_some_context(False))
keys = np.random.RandomState(0).randint(0, 500, 5000).astype("i")
if sys.argv[1] == "bad":
    keys[777] = 1500000000

starts, _, _ = KeyValueSorter(queue.context)(
    queue, array.to_device(queue, keys), array.to_device(queue, np.arange(5000, dtype="i")), 500,
    starts_dtype=np.int32)
print(starts.get().sum())
