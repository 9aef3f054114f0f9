/*
 * An OpenCL driver for the loader that does nothing, against which the recorder's own cost shows
 * with little noise. It calls itself a CPU, so that commands are watched and checkpoints are made.
 * For tests, it refuses an argument that is the byte 0xff and a range of zero, and so reads both.
 */
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

struct object {
    const cl_icd_dispatch *table;
};

static cl_icd_dispatch table;
static struct object platform = {&table};
static struct object device = {&table};
static struct object event = {&table};

static cl_int succeed(void)
{
    return CL_SUCCESS;
}

static void *make(cl_int *status)
{
    struct object *object = malloc(sizeof *object);
    object->table = &table;
    if (status)
        *status = CL_SUCCESS;
    return object;
}

/* These differ in the number of parameters before the status, each of which is a word. */
typedef uintptr_t word;
#define MAKER(name, ...)                                                                           \
    static void *name(__VA_ARGS__, cl_int *status)                                                 \
    {                                                                                              \
        return make(status);                                                                       \
    }
#define UNUSED(name) word name __attribute__((unused))
MAKER(make_of_two, UNUSED(a), UNUSED(b))
MAKER(make_of_three, UNUSED(a), UNUSED(b), UNUSED(c))
MAKER(make_of_four, UNUSED(a), UNUSED(b), UNUSED(c), UNUSED(d))
MAKER(make_of_five, UNUSED(a), UNUSED(b), UNUSED(c), UNUSED(d), UNUSED(e))

static cl_int answer(const void *bytes, size_t size, size_t room, void *to, size_t *size_to)
{
    if (to && room >= size)
        memcpy(to, bytes, size);
    if (size_to)
        *size_to = size;
    return CL_SUCCESS;
}

static cl_int describe(UNUSED(object), cl_uint name, size_t room, void *to, size_t *size_to)
{
    if (name == CL_DEVICE_TYPE)
        return answer(&(cl_device_type){CL_DEVICE_TYPE_CPU}, sizeof(cl_device_type), room, to,
                      size_to);
    if (name == CL_QUEUE_DEVICE)
        return answer(&(void *){&device}, sizeof(void *), room, to, size_to);
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        return answer(&(cl_int){CL_COMPLETE}, sizeof(cl_int), room, to, size_to);
    if (name == CL_PLATFORM_EXTENSIONS || name == CL_PLATFORM_ICD_SUFFIX_KHR)
        return answer("cl_khr_icd", sizeof "cl_khr_icd", room, to, size_to);
    return CL_INVALID_VALUE;
}

static cl_int list(struct object *object, void **objects, cl_uint *count)
{
    if (objects)
        *objects = object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int list_devices(UNUSED(owner), UNUSED(type), UNUSED(room), void **devices,
                           cl_uint *count)
{
    return list(&device, devices, count);
}

static cl_int set_argument(UNUSED(kernel), UNUSED(index), size_t size, const uint8_t *value)
{
    return value && *value == UINT8_MAX && size == 1 ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
}

static cl_int launch(UNUSED(queue), UNUSED(kernel), UNUSED(dimensions), UNUSED(offset),
                     const size_t *global, UNUSED(local), UNUSED(wait_count), UNUSED(wait_list),
                     void **made)
{
    return *global == 0 ? CL_INVALID_GLOBAL_WORK_SIZE : list(&event, made, NULL);
}

static cl_int mark(UNUSED(queue), UNUSED(wait_count), UNUSED(wait_list), void **made)
{
    return list(&event, made, NULL);
}

static cl_int release(void *object)
{
    free(object);
    return CL_SUCCESS;
}

static cl_int call_back(void *about, cl_int state, void (*function)(void *, cl_int, void *),
                        void *user_data)
{
    function(about, state, user_data);
    return CL_SUCCESS;
}

/* A checkpoint counts once its last read has brought something other than zeros. */
static cl_int read_buffer(UNUSED(queue), UNUSED(buffer), UNUSED(blocks), UNUSED(offset),
                          size_t size, void *to)
{
    memset(to, 1, size);
    return CL_SUCCESS;
}

static cl_int list_platforms(UNUSED(room), void **platforms, cl_uint *count)
{
    for (size_t i = 0; i < sizeof table / sizeof(void *); i++)
        ((void **)&table)[i] = succeed;

    table.clGetPlatformInfo = (void *)describe;
    table.clGetDeviceInfo = (void *)describe;
    table.clGetCommandQueueInfo = (void *)describe;
    table.clGetEventInfo = (void *)describe;
    table.clGetDeviceIDs = (void *)list_devices;
    table.clCreateKernel = (void *)make_of_two;
    table.clCreateCommandQueue = (void *)make_of_three;
    table.clCreateBuffer = (void *)make_of_four;
    table.clCreateProgramWithSource = (void *)make_of_four;
    table.clCreateContext = (void *)make_of_five;
    table.clSetKernelArg = (void *)set_argument;
    table.clEnqueueNDRangeKernel = (void *)launch;
    table.clEnqueueMarkerWithWaitList = (void *)mark;
    table.clReleaseKernel = (void *)release;
    table.clEnqueueReadBuffer = (void *)read_buffer;
    table.clSetEventCallback = (void *)call_back;
    return list(&platform, platforms, count);
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return describe;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? list_platforms : NULL;
}
