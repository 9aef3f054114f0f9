"""CUDA's driver through ctypes, for programs that need no toolkit."""
import ctypes
import sys

cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    status = getattr(cuda, name)(*arguments)
    if status:
        sys.exit(f"{name} gave {status}")


def made_by(name, *arguments):
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def start(ptx, kernel):
    call("cuInit", 0)
    made_by("cuCtxCreate_v2", 0, 0)
    module = made_by("cuModuleLoadData", ptx.encode())
    return made_by("cuModuleGetFunction", module, kernel.encode())
