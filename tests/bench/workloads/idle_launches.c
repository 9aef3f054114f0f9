/* Prints the nanoseconds that a launch with four arguments takes, through CUDA's driver API. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
    LAUNCHES = 2000000,
    MEMORY_SIZE = 4096,
};

int cuInit(unsigned flags);
int cuCtxCreate_v2(void **context, unsigned flags, int device);
int cuModuleLoadData(void **module, const char *image);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuMemAlloc_v2(uint64_t *memory, size_t size);
int cuLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared, void *stream, void **parameters, void **extra);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
    void *context;
    void *module;
    void *function;
    uint64_t memory;
    if (cuInit(0) || cuCtxCreate_v2(&context, 0, 0) || cuModuleLoadData(&module, ".target sm_90") ||
        cuModuleGetFunction(&function, module, "step") || cuMemAlloc_v2(&memory, MEMORY_SIZE))
        return 1;

    double start = now();
    for (uint64_t i = 0; i < LAUNCHES; i++)
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&memory, &memory, &i, &i},
                       NULL);
    printf("%.1f\n", (now() - start) / LAUNCHES);
    return 0;
}
