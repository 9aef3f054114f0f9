/*
 * A struct is given to a kernel with one of its members still in the host's memory.
 * After github.com/kokkos/pykokkos/pull/261.
 */
#include <stdio.h>
#include <stdlib.h>

template <typename T> struct View {
    int length;
    T *data;

    __device__ T at(int i) const
    {
        return data[i]; /* faults */
    }
};

struct Particles {
    View<float> position, velocity;
    float step;
};

__global__ void advance(Particles particles)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < particles.position.length)
        particles.position.data[i] += particles.step * particles.velocity.at(i);
}

int main()
{
    Particles particles = {{100}, {100, (float *)calloc(100, sizeof(float))}, 0.5f};
    cudaMalloc(&particles.position.data, 100 * sizeof(float));
    cudaMemset(particles.position.data, 0, 100 * sizeof(float));

    advance<<<2, 64>>>(particles); /* at fault */
    cudaError_t status = cudaDeviceSynchronize();
    puts(cudaGetErrorName(status));
    return status != cudaSuccess;
}
