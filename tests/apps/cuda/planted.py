"""Runs kernels of planted.cu with PyCUDA: `planted.py wrong|sound [KERNEL...]`, by default all."""
import re
import sys
from pathlib import Path

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SOURCE = Path(__file__).with_suffix(".cu").read_text()
SHORT = {"no_guard": 1000, "vector_tail": 1022}

module = SourceModule(SOURCE, options=[f"-DWRONG={int(sys.argv[1] == 'wrong')}"])
before = cuda.mem_alloc(4096)
for name in sys.argv[2:] or re.findall(r"__global__ void (\w+)", SOURCE):
    count = SHORT.get(name, 1024)
    out = cuda.to_device(np.zeros(count, np.float32))
    values = cuda.to_device(np.arange(1, count + 1, dtype=np.float32))
    keys = cuda.to_device(np.arange(count, dtype=np.int32)[::-1].copy())
    module.get_function(name)(out, values, keys, np.int32(count), block=(128, 1, 1),
                              grid=(9 if name == "one_too_many" else 8, 1), shared=400)
    cuda.from_device(out, count, np.float32)
