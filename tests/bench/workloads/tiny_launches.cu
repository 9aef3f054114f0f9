/* For each line of input, prints the seconds that many tiny launches with four arguments take. */
#include <chrono>
#include <cstdio>

__global__ void add(int *sum, const int *values, int step, int scale)
{
    *sum += values[step % 2] * scale;
}

static double launch(int *memory, int times)
{
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < times; i++)
        add<<<1, 1>>>(memory, memory + 1, i, 3);
    cudaDeviceSynchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main()
{
    int *memory;
    cudaMalloc(&memory, 3 * sizeof *memory);
    while (std::getchar() != EOF) {
        std::printf("%f\n", launch(memory, 50000));
        std::fflush(stdout);
    }
    return cudaGetLastError();
}
