/* A libcuda.so.1 that does nothing, against which the recorder's own cost shows with little noise.
 */
#include <stdint.h>
#include <string.h>

enum {
    INVALID_VALUE = 1,
    PARAMETERS = 4,
};

#define CALL(name, ...)                                                                            \
    int name(__VA_ARGS__);                                                                         \
    int name(__VA_ARGS__)
#define IDLE(name)                                                                                 \
    CALL(name, void)                                                                               \
    {                                                                                              \
        return 0;                                                                                  \
    }
#define MAKES(name, handle)                                                                        \
    CALL(name, uint64_t *made)                                                                     \
    {                                                                                              \
        *made = handle;                                                                            \
        return 0;                                                                                  \
    }

IDLE(cuInit)
IDLE(cuCtxSynchronize)
IDLE(cuStreamQuery)
IDLE(cuStreamSynchronize)
IDLE(cuMemcpyAsync)
IDLE(cuMemHostRegister_v2)
IDLE(cuLaunchKernel)
MAKES(cuCtxCreate_v2, 0x1000)
MAKES(cuCtxGetCurrent, 0x1000)
MAKES(cuModuleLoadData, 0x2000)
MAKES(cuModuleGetFunction, 0x3000)
MAKES(cuMemAlloc_v2, 0x7000000000)

CALL(cuFuncGetParamInfo, uint64_t function, size_t index, size_t *offset, size_t *size)
{
    *size = sizeof function;
    *offset = index * *size;
    return index < PARAMETERS ? 0 : INVALID_VALUE;
}

CALL(cuMemHostGetDevicePointer_v2, void **device, void *host)
{
    *device = host;
    return 0;
}

CALL(cuStreamWriteValue64_v2, uint64_t stream, void *place, uint64_t value)
{
    memcpy(place, &value, sizeof stream);
    return 0;
}
