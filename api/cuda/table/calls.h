/* CUDA's rows of the table, as ids and positions of arguments. It needs nothing but libc. */
#pragma once

#include "api/cuda/table/driver_types.h"
#include "api/opencl/table/calls.h"

/* clang-format off */
#define RETURNS_CODE (int, STATUS, NONE)
#define RETURNS_NEW(KIND) (void *, OBJECT, KIND)

#define ARG_CODE ARG(int *, status, STATUS, none)
#define ARG_UNSIGNED(name) ARG_NUMBER(unsigned, name)
#define ARG_BLOCKS AS(BLOCKING, ARG_NAMED(int, blocking, BOOL))
#define ARG_WORDS(name, count) (const size_t *, name, SIZES, none, .fixed_length = count)
#define ARG_ADDRESS(name) ARG(void *, name, POINTER, none)
#define ARG_OF(KIND, name) (void *, name, HANDLE, none, .kind = OBJECT_##KIND)
#define ARG_STREAM AS(QUEUE, ARG_OF(QUEUE, stream))
#define ARG_MODULE AS(PROGRAM, ARG_OF(PROGRAM, module))
#define ARG_FUNCTION AS(KERNEL, ARG_OF(KERNEL, function))
#define ARG_AWAITED \
    AS(WAIT_COUNT, ARG_UNSIGNED(count)), \
    AS(WAIT_LIST, (void **, events, HANDLES, count, .kind = OBJECT_EVENT))

/* In a replay `pointer` is the address that the application got. */
#define ARG_NEW_MEMORY ARG(void **, pointer, OUTPUT, none), AS(SIZE, ARG_SIZE(size)), ARG_CODE
/* clang-format on */

/* Widths and pitches are in bytes, the rest in rows and slices. */
enum copy_shape_item {
    COPY_WIDTH,
    COPY_HEIGHT,
    COPY_DEPTH,
    COPY_TO_PITCH,
    COPY_TO_HEIGHT,
    COPY_FROM_PITCH,
    COPY_FROM_HEIGHT,
    COPY_SHAPE_ITEMS,
};

enum array_shape_item {
    ARRAY_WIDTH,
    ARRAY_HEIGHT,
    ARRAY_DEPTH,
    ARRAY_FORMAT,
    ARRAY_CHANNELS,
    ARRAY_FLAGS,
    ARRAY_SHAPE_ITEMS,
};

/* The starts of struct cuda_resource and struct cuda_sampling; the rest is reserved. */
enum {
    RESOURCE_WORDS = 6,
    SAMPLING_WORDS = 7,
};

/* clang-format off */
enum {
    BEFORE_CUDA_CALLS = AFTER_OPENCL_CALLS - 1,
#define API_CALL(name, ...) CALL_##name,
#include "api/cuda/table/calls.def"
    AFTER_CUDA_CALLS
};

#define API_CALL API_POSITIONS
#include "api/cuda/table/calls.def"
/* clang-format on */
