"""One way for a PyCUDA kernel to end its launch, by its name. None is a plain bad access."""
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SOURCE = """
__device__ __noinline__ int path_hash(const int *parents, int node)
{
    return parents[node] == node ? 0 : path_hash(parents, parents[node]) * 3 ^ node;
}

__global__ void hash_paths(const int *parents, int *out)
{
    int x = threadIdx.x, step = 1;
    out[x * step] = path_hash(parents, x);
}

__global__ void refuse_negatives(const float *samples)
{
    if (samples[threadIdx.x] < 0)
        __trap();
}

__device__ float twice(float x) { return 2 * x; }
__device__ float halved(float x) { return x / 2; }
__device__ float (*operations[3])(float) = {twice, halved};

__global__ void apply(const int *choices, float *values, int step)
{
    values[threadIdx.x * step] = operations[choices[threadIdx.x]](values[0]);
}

__global__ void keep_rows(int **rows, int length, int frees)
{
    int *row = (int *)malloc(length * sizeof *row);
    row[0] = threadIdx.x;
    rows[threadIdx.x] = row;
    for (int i = 0; i < frees; i++)
        free(row);
}
"""
kernel = SourceModule(SOURCE).get_function
out = cuda.mem_alloc(4096)
WARP = (32, 1, 1)


def recursion():
    parents = np.zeros(32, np.int32)
    parents[5], parents[6] = 6, 5
    kernel("hash_paths")(cuda.In(parents), out, block=WARP)


def trap():
    samples = np.ones(32, np.float32)
    samples[17] = -2
    kernel("refuse_negatives")(cuda.In(samples), block=WARP)


def null_function():
    choices = np.zeros(32, np.int32)
    choices[8] = 2
    kernel("apply")(cuda.In(choices), out, np.int32(1), block=WARP)


def full_heap(frees=0):
    kernel("keep_rows")(out, np.int32(1 << 18), np.int32(frees), block=WARP)


def double_free():
    full_heap(frees=2)


def sound():
    full_heap(frees=1)
    cuda.Context.set_limit(cuda.limit.MALLOC_HEAP_SIZE, 64 << 20)
    full_heap()


globals()[sys.argv[1]]()
cuda.Context.synchronize()
