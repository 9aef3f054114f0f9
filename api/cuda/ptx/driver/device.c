/* The one device, and its contexts, which share all that is made in them. */
#include <dlfcn.h>
#include <unistd.h>

#include "api/cuda/ptx/driver/state.h"
#include "api/cuda/ptx/translate/interface.h"

enum {
    VERSION = 13000,
    DEEPEST_STACK = 64,
    LIMITS = 16,
    HEAP_LIMIT = 2,
};

static char primary_context;
static int primary_users;
static size_t limits[LIMITS] = {1024, 1 << 20, 8 << 20};
static __thread void *contexts[DEEPEST_STACK];
static __thread int depth;

EXPORT(cuInit, unsigned flags)
{
    return flags ? CODE_CUDA_ERROR_INVALID_VALUE : state_start();
}

EXPORT(cuDriverGetVersion, int *version)
{
    *version = VERSION;
    return 0;
}

/* By the newest name that it exports. */
EXPORT(cuGetProcAddress_v2, const char *name, void **function, G_GNUC_UNUSED int version,
       G_GNUC_UNUSED uint64_t flags, int *result)
{
    static const char *const suffixes[] = {"_v4", "_v2", ""};
    Dl_info self;
    void *library =
        dladdr(&primary_users, &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    *function = NULL;
    for (size_t i = version < 12050; library && !*function && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *whole = g_strconcat(name, suffixes[i], NULL);
        *function = dlsym(library, whole);
    }
    if (result)
        *result = *function == NULL;
    return 0;
}

/* ---- The device */

static int check_device(int device)
{
    return device == 0 ? 0 : CODE_CUDA_ERROR_INVALID_DEVICE;
}

EXPORT(cuDeviceGetCount, int *count)
{
    *count = 1;
    return 0;
}

EXPORT(cuDeviceGet, int *device, int number)
{
    *device = number;
    return check_device(number);
}

EXPORT(cuDeviceGetName, char *name, int size, int device)
{
    g_strlcpy(name, "PTX on the processor", MAX(size, 0));
    return check_device(device);
}

EXPORT(cuDeviceGetUuid_v2, char *uuid, int device)
{
    memcpy(uuid, "crashtool's ptx", sizeof "crashtool's ptx");
    return check_device(device);
}
ALSO(cuDeviceGetUuid_v2, cuDeviceGetUuid)

EXPORT(cuDeviceTotalMem_v2, size_t *size, int device)
{
    *size = sysconf(_SC_PHYS_PAGES) * getpagesize();
    return check_device(device);
}

EXPORT(cuMemGetInfo_v2, size_t *free, size_t *total)
{
    *free = sysconf(_SC_AVPHYS_PAGES) * getpagesize();
    return cuDeviceTotalMem_v2(total, 0);
}

/* By the numbers of CUdevice_attribute. What is not listed, it does not have. */
EXPORT(cuDeviceGetAttribute, int *value, unsigned attribute, int device)
{
    static const int values[] = {
        [DEVICE_MOST_THREADS] = 1024,
        1024,
        1024,
        64, /* a block's sides */
        INT32_MAX,
        65535,
        65535, /* a grid's */
        [DEVICE_SHARED_MEMORY] = 48 << 10,
        [9] = 64 << 10, /* constant memory */
        [10] = WARP_SIZE,
        [11] = INT32_MAX, /* the largest pitch */
        [12] = 64 << 10,  /* registers of a block */
        [13] = 1000000,   /* the clock, in kHz */
        [14] = 512,       /* the alignment of textures */
        [16] = 1,         /* multiprocessors */
        [19] = 1,         /* it can map the host's memory */
        [39] = 2048,      /* threads of a multiprocessor */
        [41] = 1,         /* unified addresses */
        [DEVICE_MAJOR] = ARCHITECTURE / 10,
        [DEVICE_MINOR] = ARCHITECTURE % 10,
        [81] = SHARED_MEMORY_SIZE, /* of a multiprocessor */
        [82] = 64 << 10,           /* registers of one */
        [83] = 1,                  /* managed memory */
        [89] = 1,                  /* which the host may touch at any time */
        [97] = 227 << 10,          /* shared memory that a kernel may ask for */
    };
    *value = attribute < G_N_ELEMENTS(values) ? values[attribute] : 0;
    return check_device(device);
}

EXPORT(cuDeviceComputeCapability, int *major, int *minor, int device)
{
    return cuDeviceGetAttribute(major, DEVICE_MAJOR, device)
               ?: cuDeviceGetAttribute(minor, DEVICE_MINOR, device);
}

/* ---- Contexts */

EXPORT(cuCtxPushCurrent_v2, void *context)
{
    if (!context || depth == DEEPEST_STACK)
        return CODE_CUDA_ERROR_INVALID_VALUE;
    contexts[depth++] = context;
    return 0;
}

EXPORT(cuCtxGetCurrent, void **context)
{
    *context = depth > 0 ? contexts[depth - 1] : NULL;
    return 0;
}

EXPORT(cuCtxPopCurrent_v2, void **context)
{
    if (depth == 0)
        return CODE_CUDA_ERROR_INVALID_CONTEXT;
    if (context)
        cuCtxGetCurrent(context);
    depth--;
    return 0;
}

EXPORT(cuCtxSetCurrent, void *context)
{
    depth -= depth > 0;
    return context ? cuCtxPushCurrent_v2(context) : 0;
}

EXPORT(cuCtxCreate_v2, void **context, G_GNUC_UNUSED unsigned flags, int device)
{
    int status = cuInit(0) ?: check_device(device);
    return status ?: cuCtxPushCurrent_v2(*context = g_malloc(1));
}

EXPORT(cuCtxCreate_v4, void **context, G_GNUC_UNUSED void *parameters, unsigned flags, int device)
{
    return cuCtxCreate_v2(context, flags, device);
}

EXPORT(cuCtxDestroy_v2, void *context)
{
    depth -= depth > 0 && contexts[depth - 1] == context;
    state_forget_fault();
    return 0;
}
ALSO(cuCtxDestroy_v2, cuCtxDetach)

EXPORT(cuDevicePrimaryCtxRetain, void **context, int device)
{
    g_atomic_int_inc(&primary_users);
    *context = &primary_context;
    return cuInit(0) ?: check_device(device);
}

EXPORT(cuDevicePrimaryCtxRelease_v2, int device)
{
    if (g_atomic_int_dec_and_test(&primary_users))
        state_forget_fault();
    return check_device(device);
}

EXPORT(cuDevicePrimaryCtxGetState, int device, unsigned *flags, int *is_active)
{
    *flags = 0;
    *is_active = primary_users > 0;
    return check_device(device);
}

EXPORT(cuCtxGetDevice, int *device)
{
    *device = 0;
    return depth > 0 ? 0 : CODE_CUDA_ERROR_INVALID_CONTEXT;
}

EXPORT(cuCtxGetApiVersion, G_GNUC_UNUSED void *context, unsigned *version)
{
    *version = VERSION;
    return 0;
}

size_t device_heap_size(void)
{
    return limits[HEAP_LIMIT];
}

EXPORT(cuCtxSetLimit, unsigned limit, size_t value)
{
    limits[limit % LIMITS] = value;
    return 0;
}

EXPORT(cuCtxGetLimit, size_t *value, unsigned limit)
{
    *value = limits[limit % LIMITS];
    return 0;
}
