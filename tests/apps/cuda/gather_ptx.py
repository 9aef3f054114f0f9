"""Gathers through the driver's interface, from PTX, so that it needs no toolkit.

With "bad", one index is far out of range. With "lacking", the kernel reads a texture.
"other" after that changes the kernel a little.
"""
import array
import ctypes
import sys

PTX = """.version 8.0
.target sm_90
.address_size 64
.visible .entry gather(.param .u64 out, .param .u64 values, .param .u64 indices)
{
    .reg .b32 %r<8>;
    .reg .b64 %rd<8>;
    ld.param.u64 %rd0, [out];
    ld.param.u64 %rd1, [values];
    ld.param.u64 %rd2, [indices];
    mov.u32 %r0, %tid.x;
    mov.u32 %r1, %ctaid.x;
    mad.lo.s32 %r0, %r1, 64, %r0;
    mad.wide.s32 %rd3, %r0, 4, %rd2;
    ld.global.u32 %r2, [%rd3];
    mad.wide.s32 %rd4, %r2, 4, %rd1;
    ld.global.u32 %r3, [%rd4];
    shfl.sync.bfly.b32 %r4, %r3, 1, 31, -1;
    mad.wide.s32 %rd5, %r0, 4, %rd0;
    st.global.u32 [%rd5], %r4;
    ret;
}
"""
COUNT = 256
cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    status = getattr(cuda, name)(*arguments)
    if status:
        sys.exit(f"{name} gave {status}")


def made_by(name, *arguments):
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def uploaded(numbers):
    memory = made_by("cuMemAlloc_v2", 4 * COUNT)
    call("cuMemcpyHtoD_v2", memory, array.array("i", numbers).tobytes(), 4 * COUNT)
    return memory


order = list(reversed(range(COUNT)))
if sys.argv[1] == "bad":
    order[130] = 2000000000
if "other" in sys.argv:
    PTX = PTX.replace("%r3, 1, 31", "%r3, 2, 31")
if sys.argv[1] == "lacking":
    PTX = PTX.replace("ret;", "tex.1d.v4.s32.s32 {%r4, %r5, %r6, %r7}, [%rd1, {%r0}]; ret;")

call("cuInit", 0)
made_by("cuCtxCreate_v2", 0, 0)
kernel = made_by("cuModuleGetFunction", made_by("cuModuleLoadData", PTX.encode()), b"gather")
buffers = [uploaded([0] * COUNT), uploaded(range(0, 10 * COUNT, 10)), uploaded(order)]
parameters = (ctypes.c_void_p * 3)(*map(ctypes.addressof, buffers))
call("cuLaunchKernel", kernel, COUNT // 64, 1, 1, 64, 1, 1, 0, None, parameters, None)

results = (ctypes.c_int * COUNT)()
call("cuMemcpyDtoH_v2", results, buffers[0], 4 * COUNT)
print(*results[:4])
