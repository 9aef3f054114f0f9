"""One hang of a PyCUDA program, by its name. They are for `ptx`, and would keep a GPU busy."""
import sys

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

SOURCE = """
__global__ void roots(const int *parents, int *depths)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, depth = 0;
    for (int node = i; parents[node] != node; node = parents[node])
        depth++;
    depths[i] = depth;
}

__global__ void integrate(float *out, float start, float end, float step)
{
    float sum = 0;
    for (float x = start; x < end; x += step)
        sum += x * threadIdx.x;
    out[threadIdx.x] = sum;
}

__global__ void settle(float *out, unsigned warm_up, int rounds)
{
    float x = threadIdx.x;
    for (unsigned i = 0; i < warm_up; i++)
        x = x * 0.5f + 1;
    for (unsigned char round = 0; round < rounds; round++)
        for (int k = 0; k < threadIdx.x + 5; k++)
            x = x * 0.25f + k;
    out[threadIdx.x] = x;
}

__global__ void reduce(float *out, int last)
{
    __shared__ float sums[64];
    sums[threadIdx.x] = threadIdx.x;
    for (int stride = 32; stride >= last; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            sums[threadIdx.x] += sums[threadIdx.x + stride];
    }
    out[threadIdx.x] = sums[0];
}

__global__ void add_locked(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1) != 0)
        continue;
    *total += 1;
    atomicExch(lock, 0);
}

__global__ void insert(int *table, int size)
{
    int key = blockIdx.x * blockDim.x + threadIdx.x, slot = key % size;
    while (atomicCAS(&table[slot], 0, key + 1) != 0)
        slot = (slot + 1) % size;
}

__global__ void hash_all(unsigned *out, unsigned long long count)
{
    unsigned hash = threadIdx.x;
    for (unsigned long long i = 0; i < count; i++)
        hash = (hash ^ (unsigned)i) * 16777619;
    out[threadIdx.x] = hash;
}
"""
kernel = SourceModule(SOURCE).get_function
out = cuda.mem_alloc(4096)


def cycle():
    parents = np.arange(1024, dtype=np.int32) // 2
    parents[700], parents[701] = 701, 700
    kernel("roots")(cuda.In(parents), out, block=(128, 1, 1), grid=(8, 1))  # cycle


def small_step():
    start, end, step = np.float32([1000, 1001, 1e-5])
    kernel("integrate")(out, start, end, step, block=(32, 1, 1))  # small_step


def narrow_counter():
    """A loop that is long, but ends, comes first."""
    kernel("settle")(out, np.uint32(30000000), np.int32(300), block=(2, 1, 1))  # narrow_counter


def zero_stride():
    kernel("reduce")(out, np.int32(0), block=(64, 1, 1))  # zero_stride


def held_lock():
    kernel("add_locked")(cuda.In(np.int32([1])), out, block=(32, 1, 1))  # held_lock


def full_table():
    kernel("insert")(cuda.In(np.zeros(64, np.int32)), np.int32(64), block=(32, 1, 1),  # full_table
                     grid=(3, 1))


def huge_count():
    """It would end, after years."""
    kernel("hash_all")(out, np.int64(-1), block=(32, 1, 1))  # huge_count


globals()[sys.argv[1]]()
cuda.Context.synchronize()
