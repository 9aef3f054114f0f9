"""Faults inside an OpenCL call, below Python functions. pytest can run it too."""
import ctypes
import faulthandler
import sys
import threading

import pyopencl as cl


def pass_bad_handle():
    ctypes.CDLL("libOpenCL.so.1").clRetainSampler(ctypes.c_void_p(0x40))


def test_sampler(ending="plain"):
    context = cl.Context(cl.get_platforms()[0].get_devices())
    if ending == "late-faulthandler":
        faulthandler.enable()

    if ending == "hang":
        never = cl.UserEvent(context)
        cl.enqueue_marker(cl.CommandQueue(context), wait_for=[never]).wait()
    elif ending == "thread":
        thread = threading.Thread(target=pass_bad_handle)
        thread.start()
        thread.join()
    else:
        pass_bad_handle()


if __name__ == "__main__":
    test_sampler(*sys.argv[1:])
