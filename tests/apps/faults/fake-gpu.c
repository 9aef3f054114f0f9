// A driver that runs nothing, and fails once a launch's integer argument has pointed outside its
// buffer. How it fails is up to one of the files fake-VENDOR.c, which it is built with.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "fake-vendor.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

enum {
    MOST_WORK_ITEMS = 1 << 20,
    GL_BUFFER_SIZE = 64,
    EXIT_WAITED_FOR_GL = 3,
};

struct object {
    const cl_icd_dispatch *dispatch;
    size_t size;           // of a buffer
    char *bytes;           // once it has been mapped
    struct object *buffer; // a kernel's arguments
    size_t index;
    cl_int state;           // of an event
    struct object *awaited; // by its command
};

static cl_icd_dispatch dispatch;
static struct object platform = {.dispatch = &dispatch};
static struct object device = {.dispatch = &dispatch};
static uint64_t fault_address; // 0 until a kernel has faulted
static bool holds_gl_objects;

static void *make(cl_int *status)
{
    struct object *object = calloc(1, sizeof *object);
    object->dispatch = &dispatch;
    if (status)
        *status = CL_SUCCESS;
    return object;
}

static cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *needed)
{
    if (needed)
        *needed = size;
    if (value) {
        memset(value, 0, room);
        memcpy(value, data, size < room ? size : room);
    }
    return CL_SUCCESS;
}

// A vendor's runtime may end the process here.
static cl_int status_of(enum fake_wait wait)
{
    return fault_address ? fake_vendor_meet_fault(wait, fault_address) : CL_SUCCESS;
}

static cl_int state_of(const struct object *event)
{
    if (event->state < 0)
        return event->state;
    if (event->awaited && event->awaited->state < 0)
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return status_of(FAKE_EVENT_STATE);
}

static cl_int describe(void *object, cl_uint name, size_t room, void *value, size_t *needed)
{
    const char *text = NULL;
    uint64_t number = 1 << 16;

    if (name == CL_PLATFORM_NAME || name == CL_DEVICE_NAME)
        text = name == CL_DEVICE_NAME ? "Fake GPU" : fake_vendor_platform;
    else if (name == CL_PLATFORM_VERSION || name == CL_DEVICE_VERSION)
        text = "OpenCL 1.2";
    else if (name == CL_DRIVER_VERSION || name == CL_PLATFORM_ICD_SUFFIX_KHR)
        text = "1";
    else if (name == CL_PLATFORM_EXTENSIONS || name == CL_DEVICE_EXTENSIONS)
        text = "cl_khr_icd";
    else if (name == CL_DEVICE_TYPE)
        number = CL_DEVICE_TYPE_GPU;
    else if (name == CL_DEVICE_PLATFORM)
        number = (uintptr_t)&platform;
    else if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        number = (uint64_t)state_of(object);

    if (text)
        return answer(text, strlen(text) + 1, room, value, needed);
    return answer(&number, sizeof number, room, value, needed);
}

static cl_int list_one(void *only, void **found, cl_uint *count)
{
    if (found)
        *found = only;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, void **found, cl_uint *count)
{
    return list_one(&platform, found, count);
}

static cl_int list_devices(void *from, cl_device_type type, cl_uint room, void **found,
                           cl_uint *count)
{
    return list_one(&device, found, count);
}

static void *make_context(void *properties, cl_uint count, void *devices, void *notify, void *data,
                          cl_int *status)
{
    return make(status);
}

static void *make_queue(void *context, void *on, cl_ulong flags, cl_int *status)
{
    return make(status);
}

static void *make_buffer(void *context, cl_ulong flags, size_t size, void *data, cl_int *status)
{
    struct object *buffer = make(status);
    buffer->size = size;
    return buffer;
}

static void *make_image(void *context, cl_ulong flags, void *format, void *desc, void *data,
                        cl_int *status)
{
    return make(status);
}

static void *make_svm(void *context, cl_ulong flags, size_t size, cl_uint alignment)
{
    return calloc(1, size);
}

static void *map_buffer(void *queue, struct object *buffer, cl_bool blocking, cl_ulong flags,
                        size_t offset)
{
    if (!buffer->bytes)
        buffer->bytes = calloc(1, buffer->size);
    return buffer->bytes + offset;
}

static void *share_buffer(void *context, cl_ulong flags, cl_uint name, cl_int *status)
{
    return make_buffer(context, flags, GL_BUFFER_SIZE, NULL, status);
}

static cl_int acquire_gl_objects(void)
{
    holds_gl_objects = true;
    return CL_SUCCESS;
}

static cl_int release_gl_objects(void)
{
    holds_gl_objects = false;
    return CL_SUCCESS;
}

static void *make_program(void *context, cl_uint count, void *texts, void *sizes, cl_int *status)
{
    return make(status);
}

static void *make_kernel(void *program, const char *name, cl_int *status)
{
    return make(status);
}

static cl_int set_argument(struct object *kernel, cl_uint position, size_t size, const void *value)
{
    if (size == sizeof(cl_mem))
        kernel->buffer = *(struct object *const *)value;
    else
        kernel->index = *(const cl_uint *)value;
    return CL_SUCCESS;
}

static cl_int launch(void *queue, struct object *kernel, cl_uint dimensions, void *offset,
                     const size_t *global, void *local, cl_uint count, struct object **waits,
                     struct object **event)
{
    if (global[0] > MOST_WORK_ITEMS)
        return CL_OUT_OF_RESOURCES;

    if (!fault_address && kernel->index >= kernel->buffer->size / sizeof(cl_int))
        fault_address = FAKE_BUFFER_ADDRESS + kernel->index * sizeof(cl_int);
    if (event) {
        *event = make(NULL);
        (*event)->awaited = count > 0 ? waits[0] : NULL;
    }
    return CL_SUCCESS;
}

static cl_int transfer(void *queue, void *buffer, cl_bool blocking, size_t offset, size_t size,
                       void *data, cl_uint count, void *waits, void **event)
{
    if (event && !fault_address)
        *event = make(NULL);
    return status_of(FAKE_TRANSFER);
}

static cl_int call_back(void *event, cl_int state, void (*notify)(void *, cl_int, void *),
                        void *data)
{
    notify(event, status_of(FAKE_CALLBACK), data);
    return CL_SUCCESS;
}

static cl_int finish(void)
{
    // No test program waits then, so only the recorder can have.
    if (holds_gl_objects)
        exit(EXIT_WAITED_FOR_GL);
    return status_of(FAKE_FINISH);
}

static cl_int wait_for_events(cl_uint count, struct object **events)
{
    const struct object *awaited = count > 0 ? events[0]->awaited : NULL;
    if (awaited && awaited->state < 0)
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return status_of(FAKE_WAIT_FOR_EVENTS);
}

static void *make_user_event(void *context, cl_int *status)
{
    return make(status);
}

static cl_int set_state(struct object *event, cl_int state)
{
    event->state = state;
    return CL_SUCCESS;
}

static cl_int succeed(void)
{
    return CL_SUCCESS;
}

static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

// One function goes by all of its own extension's names.
static void *find_extension(void *of, const char *name)
{
    return strstr(name, "FAKE") ? succeed : NULL;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return describe;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? list_platforms : NULL;
}

__attribute__((constructor)) static void fill_dispatch(void)
{
    for (size_t i = 0; i < sizeof dispatch / sizeof(void *); i++)
        ((void **)&dispatch)[i] = refuse;

#define SET(name, function) dispatch.name = (void *)function
    SET(clGetPlatformInfo, describe);
    SET(clGetDeviceInfo, describe);
    SET(clGetEventInfo, describe);
    SET(clGetDeviceIDs, list_devices);
    SET(clCreateContext, make_context);
    SET(clCreateCommandQueue, make_queue);
    SET(clCreateBuffer, make_buffer);
    SET(clCreateProgramWithSource, make_program);
    SET(clBuildProgram, succeed);
    SET(clCreateKernel, make_kernel);
    SET(clSetKernelArg, set_argument);
    SET(clEnqueueNDRangeKernel, launch);
    SET(clEnqueueReadBuffer, transfer);
    SET(clEnqueueWriteBuffer, transfer);
    SET(clSetEventCallback, call_back);
    SET(clFlush, succeed);
    SET(clFinish, finish);
    SET(clWaitForEvents, wait_for_events);
    SET(clCreateUserEvent, make_user_event);
    SET(clSetUserEventStatus, set_state);
    SET(clReleaseEvent, succeed);

    SET(clRetainProgram, succeed);
    SET(clReleaseProgram, succeed);
    SET(clCreateImage, make_image);
    SET(clEnqueueFillImage, succeed);
    SET(clEnqueueMapBuffer, map_buffer);
    SET(clEnqueueUnmapMemObject, succeed);
    SET(clSVMAlloc, make_svm);
    SET(clEnqueueSVMFree, succeed);
    SET(clEnqueueSVMMemcpy, succeed);
    SET(clEnqueueNativeKernel, succeed);
    SET(clCreateFromGLBuffer, share_buffer);
    SET(clEnqueueAcquireGLObjects, acquire_gl_objects);
    SET(clEnqueueReleaseGLObjects, release_gl_objects);
    SET(clGetExtensionFunctionAddressForPlatform, find_extension);
}

// NOLINTEND(misc-unused-parameters)
