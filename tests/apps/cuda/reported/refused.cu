/*
 * Launches that are refused. With "registers", a block needs more than there are, after
 * github.com/HazyResearch/ThunderKittens/issues/37. With "grid", it has 65536 rows of blocks, after
 * github.com/ml-explore/mlx/issues/2267. Any other word is for a build that lacks the GPU's code.
 */
#include <stdio.h>
#include <string.h>

__global__ void mix(float *values, int rounds)
{
    float kept[120];
#pragma unroll
    for (int i = 0; i < 120; i++)
        kept[i] = values[i];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 120; i++)
            kept[i] *= kept[(i + 7) % 120];
    }
#pragma unroll
    for (int i = 0; i < 120; i++)
        values[i] = kept[i];
}

int main(int, char **argv)
{
    float *values;
    cudaMalloc(&values, 120 * sizeof(float));
    dim3 grid(1, strcmp(argv[1], "grid") == 0 ? 65536 : 1);
    dim3 block(strcmp(argv[1], "registers") == 0 ? 1024 : 32);

    mix<<<grid, block>>>(values, 3); /* at fault */
    cudaError_t status = cudaGetLastError();
    puts(cudaGetErrorName(status));
    return status != cudaSuccess;
}
