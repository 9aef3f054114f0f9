"""Runs kernels of PyCUDA's own library, and a few that cooperate, and saves what they gave.

Usage: library_kernels.py FILE.npz [PART PARTS]
"""
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import cumath, gpuarray
from pycuda.compiler import SourceModule
from pycuda.scan import ExclusiveScanKernel, InclusiveScanKernel

COUNT = 96
FUNCTIONS = "fabs ceil floor exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh".split()

# Each body sets `r` from the thread's integer `x`, in one block of three warps.
BODIES = {
    "shuffle": "r = __shfl_sync(~0u, x, x & 31) + __shfl_xor_sync(~0u, x, 5);",
    "shuffle-by": "r = __shfl_up_sync(~0u, x, 3, 16) - __shfl_down_sync(~0u, x, 7, 8);",
    "vote": "r = __ballot_sync(~0u, x & 1) + __any_sync(~0u, x > 900) + __all_sync(~0u, x < 990);",
    "match": "r = __match_any_sync(~0u, x & 3);",
    "warp-sum": "r = __reduce_add_sync(~0u, x) + __reduce_min_sync(~0u, x);",
    "barrier-count": "r = __syncthreads_count(x > 0) + __syncthreads_or(x == 5);",
    "shared": "s[t] = x; __syncthreads(); r = s[95 - t];",
    "atomics": "s[t] = 0; __syncthreads(); atomicAdd(s + (x & 7), x); atomicMax(s + 9, x);"
               "atomicXor(s + 10, x); atomicInc((unsigned *)s + 11, 40);"
               "__syncthreads(); r = s[t];",
    "bits": "r = __popc(x) + 33 * __clz(x) + 99 * __ffs(x) + __brev(x);"
            "r += __byte_perm(x, t, 0x1504);",
    "wide": "r = __mulhi(x << 20, x * 77777) + (int)(__mul64hi((long long)x << 50, -7ll << 40));",
    "funnel": "r = __funnelshift_l(x, t, t) ^ __funnelshift_rc(x, ~x, t) ^ __sad(x, t, 3);",
    "division": "r = x / (t + 1) + 100 * (x % (t + 3)) + (int)((unsigned)x / 7u);",
    "rounding": "float f = x / 8.f;"
                "r = __float2int_rn(f) + 3 * __float2int_rd(f) + __float2uint_ru(f);",
    "local": "int a[8]; for (int i = 0; i < 8; i++) a[i] = x * i; a[t & 7] = 1; r = a[x & 7];",
    "constant": "r = table[x & 3];",
    "call": "r = steps(abs(x) % 20);",
    "half": "r = __half_as_ushort(__hfma(__int2half_rn(x), __float2half(.3f), __int2half_rn(t)));",
    "half2": "__half2 h = __floats2half2_rn(x / 3.f, t); h = __hmul2(h, h); r = *(int *)&h;",
    "bfloat": "r = __bfloat16_as_ushort(__hadd(__float2bfloat16(x / 7.f), __int2bfloat16_rn(t)));",
}
FRAME = """#include <cuda_fp16.h>
#include <cuda_bf16.h>
__constant__ int table[] = {3, -1, 4, 15};
__device__ __noinline__ int steps(int n) { return n < 2 ? n : steps(n - 1) + steps(n - 2); }
extern "C" __global__ void run(int *values)
{
    [[maybe_unused]] __shared__ int s[96];
    int t = threadIdx.x, x = values[t], r;
    %s
    values[t] = r;
}
"""


def numbers(kind, seed=0):
    spread = (np.arange(COUNT) * 7919 + seed * 104729) % 1999
    if np.issubdtype(kind, np.integer):
        return gpuarray.to_gpu((spread - 999).astype(kind))
    turn = 1j * (spread % 13) / 13 if np.issubdtype(kind, np.complexfloating) else 0
    return gpuarray.to_gpu(((spread + 1) / 2001 + turn).astype(kind))


def cooperate(body):
    values = numbers(np.int32)
    SourceModule(FRAME % body, no_extern_c=True).get_function("run")(values, block=(COUNT, 1, 1))
    return values


def apply(function, kind, count):
    return function(*(numbers(kind, seed) for seed in range(count)))


OF_TWO = {
    "add": lambda a, b: a + b, "multiply": lambda a, b: a * b, "negate": lambda a, b: -a,
    "sum": lambda a, b: gpuarray.sum(a), "dot": gpuarray.dot,
}
OF_TWO_REAL = {
    "min": lambda a, b: gpuarray.min(a), "max": lambda a, b: gpuarray.max(a),
    "less": lambda a, b: a < b,
    "narrow": lambda a, b: a.astype(np.int16), "reverse": lambda a, b: a.reverse(),
}
KERNELS = {name: (cooperate, body) for name, body in BODIES.items()}
for kind in np.float32, np.float64:
    for name in FUNCTIONS:
        KERNELS[f"{name}-{kind.__name__}"] = (apply, getattr(cumath, name), kind, 1)
for kind in np.int8, np.int32, np.int64, np.float32, np.float64, np.complex64:
    for name, function in (OF_TWO | ({} if kind is np.complex64 else OF_TWO_REAL)).items():
        KERNELS[f"{name}-{kind.__name__}"] = (apply, function, kind, 2)
for scan in InclusiveScanKernel, ExclusiveScanKernel:
    KERNELS[scan.__name__] = (lambda s: s(np.int32, "a+b", "0")(numbers(np.int32)), scan)

part, parts = map(int, sys.argv[2:] or (0, 1))
chosen = list(KERNELS.items())[part::parts]
np.savez_compressed(sys.argv[1], **{name: run(*given).get() for name, (run, *given) in chosen})
