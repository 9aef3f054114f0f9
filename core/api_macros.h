/*
 * The notation of api_calls.def.
 *
 * Each ARG_ macro gives a tuple (type, name, role, length, more fields of struct api_parameter),
 * where `length` names another parameter or is `none`. Each RETURNS_ macro gives a tuple
 * (type, result, kind). API_EACH applies a macro to every tuple, with commas between.
 */
#pragma once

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
#define RETURNS_NOTHING (void, NOTHING, NONE)
#define RETURNS_FUNCTION (void *, FUNCTION, NONE)
#define RETURNS(KIND) (API_TYPE_##KIND, OBJECT, KIND)

#define ARG(type, name, ROLE, length) (type, name, ROLE, length, )
#define ARG_NUMBER(type, name) ARG(type, name, NUMBER, none)
#define ARG_SIZE(name) ARG_NUMBER(size_t, name)
#define ARG_COUNT(name) ARG_NUMBER(cl_uint, name)
#define ARG_NAMED(type, name, SET) (type, name, NUMBER, none, .constants = CONSTANTS_##SET)
#define ARG_MEM_FLAGS ARG_NAMED(cl_mem_flags, flags, MEM_FLAGS)
#define ARG_BLOCKING ARG_NAMED(cl_bool, blocking, BOOL)

#define ARG_HANDLE(KIND, name) (API_TYPE_##KIND, name, HANDLE, none, .kind = OBJECT_##KIND)
#define ARG_CONTEXT ARG_HANDLE(CONTEXT, context)
#define ARG_DEVICE ARG_HANDLE(DEVICE, device)
#define ARG_QUEUE ARG_HANDLE(QUEUE, queue)
#define ARG_PROGRAM ARG_HANDLE(PROGRAM, program)
#define ARG_KERNEL ARG_HANDLE(KERNEL, kernel)
#define ARG_HANDLES(KIND, name, count) \
    (const API_TYPE_##KIND *, name, HANDLES, count, .kind = OBJECT_##KIND)
#define ARG_DEVICES ARG_COUNT(device_count), ARG_HANDLES(DEVICE, devices, device_count)
#define ARG_NEW_HANDLES(KIND, name) \
    ARG_COUNT(capacity), (API_TYPE_##KIND *, name, NEW_HANDLES, capacity, .kind = OBJECT_##KIND), \
    ARG_OUTPUT(cl_uint, count_ret)

#define ARG_WAIT_LIST ARG_COUNT(wait_count), ARG_HANDLES(EVENT, wait_list, wait_count)
#define ARG_EVENT (cl_event *, event, NEW_HANDLE, none, .kind = OBJECT_EVENT)
#define ARG_EVENTS ARG_WAIT_LIST, ARG_EVENT

#define ARG_SIZES(name, count) ARG(const size_t *, name, SIZES, count)
#define ARG_XYZ(name) (const size_t *, name, SIZES, none, .fixed_length = 3)
#define ARG_PROPERTIES(type) ARG(const type *, properties, PROPERTIES, none)
#define ARG_IMAGE_FORMAT ARG(const cl_image_format *, format, IMAGE_FORMAT, none)
#define ARG_IMAGE_DESC ARG(const cl_image_desc *, desc, IMAGE_DESC, none)
#define ARG_STRING(name) ARG(const char *, name, STRING, none)
#define ARG_BYTES(name, size) ARG(const void *, name, BYTES, size)
#define ARG_HOST_PTR(size) ARG(void *, host_ptr, READ_POINTER, size)

#define ARG_OUTPUT(type, name) (type *, name, OUTPUT, none, .fixed_length = 8)
#define ARG_OUTPUTS(type, name, count, size) (type *, name, OUTPUT, count, .item_size = size)
#define ARG_ANSWER \
    ARG_SIZE(value_size), ARG_OUTPUTS(void, value, value_size, 1), ARG_OUTPUT(size_t, size_ret)
#define ARG_QUERY(type) ARG_NAMED(type, name, ENUM), ARG_ANSWER
#define ARG_STATUS ARG(cl_int *, status, STATUS, none)

/* The callback types are in api_types.h. */
#define ARG_CALLBACK(type, SHAPE) \
    (type, notify, CALLBACK, none, .kind = OBJECT_CALLBACK, .callback = CALLBACK_##SHAPE), \
    ARG(void *, user_data, USER_DATA, none)

/* Stands for the parameters of a call that has none; its `void` suits a prototype. */
#define ARG_VOID (void, , NUMBER, none, )

#define API_UNPACK(...) __VA_ARGS__
#define API_INVOKE(macro, ...) macro(__VA_ARGS__)
#define API_APPLY(macro, call, tuple) API_INVOKE(macro, call, API_UNPACK tuple)

#define API_EACH_1(m, c, t) API_APPLY(m, c, t)
#define API_EACH_2(m, c, t, ...) API_APPLY(m, c, t), API_EACH_1(m, c, __VA_ARGS__)
#define API_EACH_3(m, c, t, ...) API_APPLY(m, c, t), API_EACH_2(m, c, __VA_ARGS__)
#define API_EACH_4(m, c, t, ...) API_APPLY(m, c, t), API_EACH_3(m, c, __VA_ARGS__)
#define API_EACH_5(m, c, t, ...) API_APPLY(m, c, t), API_EACH_4(m, c, __VA_ARGS__)
#define API_EACH_6(m, c, t, ...) API_APPLY(m, c, t), API_EACH_5(m, c, __VA_ARGS__)
#define API_EACH_7(m, c, t, ...) API_APPLY(m, c, t), API_EACH_6(m, c, __VA_ARGS__)
#define API_EACH_8(m, c, t, ...) API_APPLY(m, c, t), API_EACH_7(m, c, __VA_ARGS__)
#define API_EACH_9(m, c, t, ...) API_APPLY(m, c, t), API_EACH_8(m, c, __VA_ARGS__)
#define API_EACH_10(m, c, t, ...) API_APPLY(m, c, t), API_EACH_9(m, c, __VA_ARGS__)
#define API_EACH_11(m, c, t, ...) API_APPLY(m, c, t), API_EACH_10(m, c, __VA_ARGS__)
#define API_EACH_12(m, c, t, ...) API_APPLY(m, c, t), API_EACH_11(m, c, __VA_ARGS__)
#define API_EACH_13(m, c, t, ...) API_APPLY(m, c, t), API_EACH_12(m, c, __VA_ARGS__)
#define API_EACH_14(m, c, t, ...) API_APPLY(m, c, t), API_EACH_13(m, c, __VA_ARGS__)

#define API_FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) count
#define API_COUNT(...) API_FIFTEENTH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define API_JOIN_EXPANDED(a, b) a##b
#define API_JOIN(a, b) API_JOIN_EXPANDED(a, b)

/* Gives macro(call, type, name, role, length, ...) for each parameter. */
#define API_EACH(macro, call, ...) \
    API_JOIN(API_EACH_, API_COUNT(__VA_ARGS__))(macro, call, __VA_ARGS__)

/* For code that makes typed functions from the table: `API_RESULT_TYPE result` and these. */
#define API_RESULT_TYPE(type, result, kind) type
#define API_DECLARATION(call, type, name, ...) type name
#define API_NAME(call, type, name, ...) name
/* clang-format on */
