/*
 * One stream fills a table of slots that another reads, and nothing makes the second wait.
 * After github.com/sgl-project/sglang/pull/20611.
 */
#include <stdio.h>

__global__ void assign_slots(int *slots, long long delay)
{
    for (long long start = clock64(); clock64() - start < delay;)
        continue;
    slots[threadIdx.x] = 255 - threadIdx.x;
}

__global__ void read_cache(float *out, const float *cache, const int *slots)
{
    out[threadIdx.x] = cache[slots[threadIdx.x]]; /* faults */
}

int main()
{
    float *out, *cache;
    int *slots;
    cudaStream_t planning, forward;
    cudaStreamCreateWithFlags(&planning, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&forward, cudaStreamNonBlocking);
    cudaMalloc(&out, 1024);
    cudaMalloc(&cache, 1024);
    cudaMalloc(&slots, 1024);
    cudaMemset(cache, 0, 1024);

    assign_slots<<<1, 256, 0, forward>>>(slots, 0);
    read_cache<<<1, 256, 0, forward>>>(out, cache, slots);
    cudaMemsetAsync(slots, 0x7f, 1024, forward);
    cudaDeviceSynchronize();

    assign_slots<<<1, 256, 0, planning>>>(slots, 40000000);
    read_cache<<<1, 256, 0, forward>>>(out, cache, slots); /* at fault */
    cudaError_t status = cudaDeviceSynchronize();
    puts(cudaGetErrorName(status));
    return status != cudaSuccess;
}
