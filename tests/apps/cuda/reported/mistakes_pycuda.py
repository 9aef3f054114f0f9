"""One mistake of a PyCUDA program, by its name. Most name the public report that they are after."""
import multiprocessing
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SOURCE = """#include <assert.h>

__global__ void add_one(float *cells, int rows, int columns)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows)
        cells[row * columns] += 1;
}

__global__ void mark(char *cells, int rows, int columns)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int start = row * columns;
    if (row < rows)
        cells[start] = 1;
}

__global__ void count(int *bins, const float *samples)
{
    atomicAdd(&bins[(int)(samples[threadIdx.x] * 10)], 1);
}

__global__ void shift(int *labels, int by)
{
    labels[threadIdx.x] += by;
}

__global__ void pick(float *out, const float *scores, const int *labels, int classes)
{
    int label = labels[threadIdx.x];
    assert(label >= 0 && label < classes);
    out[threadIdx.x] = scores[label];
}

__global__ void expand(float *out, const int *orders)
{
    float terms[100];
    for (int i = 0; i < 100; i++)
        terms[i] = out[i];
    int order = orders[threadIdx.x];
    out[threadIdx.x] = terms[order * order + order];
}

__global__ void tally(int *out, const int *keys)
{
    __shared__ int counts[64];
    counts[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&counts[keys[threadIdx.x]], 1);
    __syncthreads();
    out[threadIdx.x] = counts[threadIdx.x];
}

__global__ void take(float *out, const float *values, const long long *indices)
{
    out[threadIdx.x] = values[indices[threadIdx.x]];
}

struct Rows {
    int length, padding;
    float *values;
};

__global__ void halve(Rows *rows)
{
    rows[blockIdx.x].values[threadIdx.x] /= 2;
}

struct Table {
    const float *values;
    const int *slots;
    int first;
};

__global__ void look_up(float *out, Table table)
{
    out[threadIdx.x] = table.values[table.first + table.slots[threadIdx.x]];
}
"""
module = SourceModule(SOURCE)
kernel = module.get_function
WARP = {"block": (32, 1, 1)}


def zeros(count, dtype=np.float32):
    return cuda.to_device(np.zeros(count, dtype))


def wide_numbers():
    """NumPy makes 64 bits of Python's int. github.com/koszullab/GRAAL/issues/7 has the error."""
    rows, columns = np.array([32, 4])
    kernel("add_one")(zeros(128), rows, columns, **WARP)  # wide_numbers


def doubles():
    """An array of the wrong type, as in github.com/stumpy-dev/stumpy/issues/169."""
    samples = cuda.to_device(np.random.default_rng(1).random(32))
    kernel("count")(zeros(10, np.int32), samples, **WARP)  # doubles


def narrow_indices():
    """The same mistake the other way round, which makes one index of two."""
    indices = cuda.to_device(np.arange(32, dtype=np.int32))
    kernel("take")(zeros(32), zeros(32), indices, **WARP)  # narrow_indices


def overflow():
    """github.com/cupy/cupy/issues/7539"""
    cells = cuda.mem_alloc(3 * 1100000000)
    kernel("mark")(cells, np.int32(3), np.int32(1100000000), **WARP)  # overflow


def label():
    """github.com/pytorch/pytorch/issues/1204"""
    labels = cuda.to_device(np.array([1] * 20 + [0] + [2] * 11, np.int32))
    kernel("shift")(labels, np.int32(-1), **WARP)
    kernel("pick")(zeros(32), zeros(3), labels, np.int32(3), **WARP)  # label


def local_array():
    """github.com/barbagroup/gemsfmm/issues/2"""
    orders = cuda.to_device(np.array([3] * 7 + [40] + [5] * 24, np.int32))
    kernel("expand")(zeros(100), orders, **WARP)  # local_array


def shared_array():
    """An index from memory, as in github.com/ggml-org/llama.cpp/pull/8123."""
    keys = cuda.to_device(np.array([7] * 50 + [70000] + [9] * 13, np.int32))
    kernel("tally")(zeros(64, np.int32), keys, block=(64, 1, 1))  # shared_array


def freed():
    """Only the address outlives its owner, as in github.com/tinygrad/tinygrad/pull/2204."""
    kept = zeros(32)
    rows = cuda.to_device(np.array([32, int(kept), 32, int(zeros(32))], np.int64))
    kernel("halve")(rows, grid=(2, 1), **WARP)  # freed


def minus_one():
    """github.com/cupy/cupy/issues/9046"""
    kernel("add_one")(np.uintp(0xffffffff), np.int32(32), np.int32(1), **WARP)  # minus_one


def host_pointer():
    """github.com/inducer/pycuda/issues/310 has the error."""
    cells = np.zeros(32, np.float32)
    kernel("add_one")(np.uintp(cells.ctypes.data), np.int32(32), np.int32(1),  # host_pointer
                      **WARP)


def member():
    """A struct by value, as github.com/cupy/cupy/pull/4829 passes it."""
    values, slots = zeros(32), cuda.to_device(np.arange(32, dtype=np.int32))
    table = np.array([(int(values), int(slots), 900000000)], np.dtype("u8,u8,i4", align=True))
    kernel("look_up")(zeros(32), table[0], **WARP)  # member


def early_use():
    """The copy that a launch needs is on another stream. github.com/llnl/Quicksilver/pull/56"""
    keys, pinned = cuda.mem_alloc(256), cuda.pagelocked_zeros(64, np.int32)
    cuda.memset_d32(keys, 70000, 64)
    out, working, copying = zeros(64, np.int32), cuda.Stream(), cuda.Stream()
    kernel("tally")(out, keys, block=(64, 1, 1), stream=working)  # early_use
    cuda.memcpy_htod_async(keys, pinned, copying)
    cuda.Context.synchronize()


def long_copy():
    """NumPy's zeros are doubles, and so twice as long as their place."""
    cuda.memcpy_htod(zeros(100), np.zeros(100))  # long_copy


def large_block():
    """github.com/laugh12321/TensorRT-YOLO/issues/11"""
    kernel("shift")(zeros(2048, np.int32), np.int32(1), block=(64, 32, 1))  # large_block


def fork():
    """github.com/inducer/pycuda/issues/137"""
    child = multiprocessing.get_context("fork").Process(target=zeros, args=(32,))
    child.start()
    child.join()
    sys.exit(child.exitcode)


globals()[sys.argv[1]]()
cuda.Context.synchronize()
