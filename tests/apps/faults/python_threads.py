"""Needs no package. A thread faults in an OpenCL call, while the first waits in a function."""
import ctypes
import threading

opencl = ctypes.CDLL("libOpenCL.so.1")


class Sampler:
    def __init__(self, handle):
        if handle:
            opencl.clRetainSampler(ctypes.c_void_p(handle))


def prüfe(may_start):
    may_start.wait()
    # Once this is warm, newer interpreters put a frame of their own around __init__.
    for handle in [0] * 100 + [0x40]:
        Sampler(handle)


def wait_for_worker():
    may_start = threading.Event()
    worker = threading.Thread(target=prüfe, args=[may_start])
    worker.start()
    may_start.set()
    worker.join()


opencl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
wait_for_worker()
