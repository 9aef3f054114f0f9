"""Loads the module in a file, and runs one thread of the named kernel with the argument 1."""
import ctypes
import sys
from pathlib import Path

driver = ctypes.CDLL("libcuda.so.1")
context, module, kernel = (ctypes.c_void_p() for _ in range(3))
argument = ctypes.c_int(1)

driver.cuInit(0)
driver.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
driver.cuModuleLoadData(ctypes.byref(module), Path(sys.argv[1]).read_bytes())
driver.cuModuleGetFunction(ctypes.byref(kernel), module, sys.argv[2].encode())
driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None,
                      (ctypes.c_void_p * 1)(ctypes.addressof(argument)), None)
sys.exit(driver.cuCtxSynchronize() != 0)
