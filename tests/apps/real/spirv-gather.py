"""Runs the SPIR-V module of gather.cl. "bad" has one wild index."""
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as array

module, mode = sys.argv[1:]
queue = cl.CommandQueue(cl.create_some_context(False))
program = cl.Program(queue.context, Path(module).read_bytes()).build()

index = np.arange(4096, dtype="i")
if mode == "bad":
    index[1234] = 2000000000

values = array.to_device(queue, np.ones(4096, "f"))
found = array.empty_like(values)
program.gather(queue, (4096,), None, found.data, values.data, array.to_device(queue, index).data)
print(found.get().sum())
