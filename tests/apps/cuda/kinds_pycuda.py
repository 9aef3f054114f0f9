"""One fault of the kind that the argument names, in kernels that use much of C++ and of PyCUDA."""
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule(r"""
#include <assert.h>

namespace rows {

template <typename T> struct Span {
    T *start;
    int count;
    __device__ bool holds(int index) const { return index < count; }
};

template <typename T, int Step>
__global__ void pick(int flag, Span<T> from, const int *places, T *to)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (flag && from.holds(i))
        to[i] = from.start[places[i] * Step] + T(1);
}

template __global__ void pick<double, 2>(int, Span<double>, const int *, double *);

}

extern "C" __global__ void scale(float *values, float factor, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= count)
        values[i] *= factor;
}

extern "C" __global__ void smooth(const float *values, float *smoothed)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    smoothed[i] = (values[i - 1] + values[i]) / 2;
}

extern "C" __global__ void label(const int *classes, float *loss, int class_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float weight = 1.0f / (1 + i);
    assert(classes[i] < class_count);
    loss[i] = weight * classes[i];
}

extern "C" __global__ void tally(const int *places, int *totals)
{
    __shared__ int own[64];
    own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[places[blockIdx.x * 64 + threadIdx.x]], 1);
    __syncthreads();
    totals[threadIdx.x] += own[threadIdx.x];
}

extern "C" __global__ void follow(float **rows, const int *places, float *picked)
{
    picked[threadIdx.x] = rows[threadIdx.x % 2][places[threadIdx.x]];
}

extern "C" __global__ void probe(const int *table, int *found)
{
    int slot = threadIdx.x;
    while (table[slot] != 0)
        slot = (slot + 1) % 256;
    found[threadIdx.x] = slot;
}
""", no_extern_c=True)

SHAPE = {"block": (64, 1, 1), "grid": (4, 1)}
numbers = np.arange(256, dtype=np.int32) % 50
numbers[200] = 500000000
places, output = cuda.to_device(numbers), cuda.mem_alloc(8 * 256)
values = cuda.to_device(np.ones(256, np.float64))
kernel = module.get_function


def template():
    span = np.array([int(values), 256], np.uint64)
    kernel("_ZN4rows4pickIdLi2EEEviNS_4SpanIT_EEPKiPS2_")(
        np.int32(1), np.zeros(4, np.uint8), span, places, output, **SHAPE)


def past_end():
    kernel("scale")(cuda.to_device(np.ones(250, np.float32)), np.float32(2), np.int32(250), **SHAPE)


def before_start():
    kernel("smooth")(values, output, **SHAPE)


def assertion():
    kernel("label")(places, output, np.int32(50), **SHAPE)


def shared():
    kernel("tally")(places, output, **SHAPE)


def pointers():
    stream, rows = cuda.Stream(), [cuda.to_device(np.ones(64, np.float32)) for _ in range(2)]
    table = cuda.to_device(np.array([int(row) for row in rows], np.uint64))
    kernel("follow")(table, places, output, block=(256, 1, 1), stream=stream)
    stream.synchronize()


def freed():
    address = np.uintp(int(values))
    values.free()
    kernel("scale")(address, np.float32(2), np.int32(100), **SHAPE)


def endless():
    kernel("probe")(cuda.to_device(numbers + 1), output, block=(32, 1, 1))


def bad_block():
    kernel("scale")(values, np.float32(2), np.int32(100), block=(2048, 1, 1))


globals()[sys.argv[1]]()
cuda.Context.synchronize()
