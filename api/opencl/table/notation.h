/* What OpenCL's calls.def adds to the notation of core/trace/notation.h. */
#pragma once

#include "core/trace/notation.h"

/* clang-format off */
#define API_TYPE_PLATFORM cl_platform_id
#define API_TYPE_DEVICE cl_device_id
#define API_TYPE_CONTEXT cl_context
#define API_TYPE_QUEUE cl_command_queue
#define API_TYPE_MEM cl_mem
#define API_TYPE_SAMPLER cl_sampler
#define API_TYPE_PROGRAM cl_program
#define API_TYPE_KERNEL cl_kernel
#define API_TYPE_EVENT cl_event
#define API_TYPE_MAPPING void *
#define API_TYPE_SVM void *

#define RETURNS_STATUS (cl_int, STATUS, NONE)
#define RETURNS_FUNCTION (void *, FUNCTION, NONE)
#define RETURNS(KIND) (API_TYPE_##KIND, OBJECT, KIND)

#define ARG_COUNT(name) ARG_NUMBER(cl_uint, name)
#define ARG_MEM_FLAGS ARG_NAMED(cl_mem_flags, flags, MEM_FLAGS)
#define ARG_BLOCKING AS(BLOCKING, ARG_NAMED(cl_bool, blocking, BOOL))

#define ARG_HANDLE(KIND, name) (API_TYPE_##KIND, name, HANDLE, none, .kind = OBJECT_##KIND)
#define ARG_CONTEXT AS(CONTEXT, ARG_HANDLE(CONTEXT, context))
#define ARG_DEVICE ARG_HANDLE(DEVICE, device)
#define ARG_QUEUE AS(QUEUE, ARG_HANDLE(QUEUE, queue))
#define ARG_PROGRAM AS(PROGRAM, ARG_HANDLE(PROGRAM, program))
#define ARG_KERNEL AS(KERNEL, ARG_HANDLE(KERNEL, kernel))
#define ARG_HANDLES(KIND, name, count) \
    (const API_TYPE_##KIND *, name, HANDLES, count, .kind = OBJECT_##KIND)
#define ARG_DEVICES ARG_COUNT(device_count), ARG_HANDLES(DEVICE, devices, device_count)
#define ARG_NEW_HANDLES(KIND, name) \
    ARG_COUNT(capacity), (API_TYPE_##KIND *, name, NEW_HANDLES, capacity, .kind = OBJECT_##KIND), \
    ARG_OUTPUT(cl_uint, count_ret)

#define ARG_WAIT_LIST \
    AS(WAIT_COUNT, ARG_COUNT(wait_count)), AS(WAIT_LIST, ARG_HANDLES(EVENT, wait_list, wait_count))
#define ARG_EVENT AS(NEW_EVENT, (cl_event *, event, NEW_HANDLE, none, .kind = OBJECT_EVENT))
#define ARG_EVENTS ARG_WAIT_LIST, ARG_EVENT

#define ARG_SIZES(name, count) ARG(const size_t *, name, SIZES, count)
#define ARG_XYZ(name) (const size_t *, name, SIZES, none, .fixed_length = 3)
#define ARG_PROPERTIES(type) ARG(const type *, properties, PROPERTIES, none)
#define ARG_IMAGE_FORMAT ARG(const cl_image_format *, format, IMAGE_FORMAT, none)
#define ARG_IMAGE_DESC ARG(const cl_image_desc *, desc, IMAGE_DESC, none)
#define ARG_HOST_PTR(size) AS(FROM, ARG(void *, host_ptr, READ_POINTER, size))

#define ARG_OUTPUT(type, name) (type *, name, OUTPUT, none, .fixed_length = 8)
#define ARG_OUTPUTS(type, name, count, size) (type *, name, OUTPUT, count, .item_size = size)
#define ARG_ANSWER \
    ARG_SIZE(value_size), ARG_OUTPUTS(void, value, value_size, 1), ARG_OUTPUT(size_t, size_ret)
#define ARG_QUERY(type) ARG_NAMED(type, name, ENUM), ARG_ANSWER
#define ARG_STATUS ARG(cl_int *, status, STATUS, none)

/* The callback types are in types.h. */
#define ARG_CALLBACK(type, SHAPE) \
    (type, notify, CALLBACK, none, .kind = OBJECT_CALLBACK, .callback = CALLBACK_##SHAPE), \
    ARG(void *, user_data, USER_DATA, none)
/* clang-format on */
