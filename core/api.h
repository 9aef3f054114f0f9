/*
 * The OpenCL API as data. api_calls.def lists each call once; this header turns the list into
 * ids (CALL_clFinish), argument positions (clCreateBuffer_size) and a table that generic code
 * walks. It needs no OpenCL header and nothing but libc, so the recorder can use it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/api_macros.h"

enum {
    API_MAX_PARAMETERS = 14,
    API_NONE = -1
};

enum object_kind {
    OBJECT_NONE,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEM,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_HOST,     /* a region of the application's own memory */
    OBJECT_MAPPING,  /* the region that a map call returned */
    OBJECT_SVM,      /* the region that clSVMAlloc returned */
    OBJECT_CALLBACK, /* one registration of an application's function */
};

extern const char *const object_kind_names[];

/*
 * What a parameter means, and after the colon the value that a trace holds for it. Any pointer or
 * handle may also be VALUE_NULL or VALUE_WILD.
 */
enum api_role {
    ROLE_NUMBER,          /* NUMBER */
    ROLE_HANDLE,          /* OBJECT */
    ROLE_HANDLES,         /* LIST of OBJECT */
    ROLE_NEW_HANDLE,      /* where a handle is returned: its OBJECT; OUTPUT if none was */
    ROLE_NEW_HANDLES,     /* likewise: LIST of OBJECT, or OUTPUT */
    ROLE_SIZES,           /* an array of size_t: LIST of NUMBER */
    ROLE_PROPERTIES,      /* 64-bit words: LIST of NUMBER or OBJECT, with the closing zero */
    ROLE_IMAGE_FORMAT,    /* LIST by enum image_format_item */
    ROLE_IMAGE_DESC,      /* LIST by enum image_desc_item */
    ROLE_STRING,          /* BYTES, without the NUL */
    ROLE_STRINGS,         /* sources, binaries or names: LIST of BYTES */
    ROLE_LENGTHS,         /* of those strings: OUTPUT, as they follow from the BYTES */
    ROLE_BYTES,           /* read during the call: BYTES */
    ROLE_KERNEL_ARGUMENT, /* BYTES, with the object that they match if any */
    ROLE_READ_POINTER,    /* memory that the driver reads or adopts: POINTER with contents */
    ROLE_WRITE_POINTER,   /* memory that the driver writes: POINTER */
    ROLE_POINTER,         /* an address in a known region: POINTER */
    ROLE_POINTERS,        /* LIST of POINTER */
    ROLE_OUTPUT,          /* an answer that is not kept: OUTPUT */
    ROLE_STATUS,          /* errcode_ret: OUTPUT; the code is the call's status */
    ROLE_CALLBACK,        /* the OBJECT of this registration */
    ROLE_USER_DATA,       /* NULL */
};

enum image_format_item {
    IMAGE_CHANNEL_ORDER,
    IMAGE_CHANNEL_TYPE,
    IMAGE_FORMAT_ITEMS
};

enum image_desc_item {
    IMAGE_TYPE,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_DEPTH,
    IMAGE_ARRAY_SIZE,
    IMAGE_ROW_PITCH,
    IMAGE_SLICE_PITCH,
    IMAGE_MIP_LEVELS,
    IMAGE_SAMPLES,
    IMAGE_BUFFER,
    IMAGE_DESC_ITEMS,
};

/* The family of names that a number is written with; see api_constants.h. */
enum api_constants {
    CONSTANTS_NONE,
    CONSTANTS_BOOL,
    CONSTANTS_ENUM, /* OpenCL's one range of query names, formats, modes and properties */
    CONSTANTS_STATUS,
    CONSTANTS_EXECUTION,
    CONSTANTS_DEVICE_TYPE,
    CONSTANTS_QUEUE_FLAGS,
    CONSTANTS_MEM_FLAGS,
    CONSTANTS_MAP_FLAGS,
    CONSTANTS_MIGRATION_FLAGS,
};

/* What an application may change about its process, with no call, that a driver depends on. */
enum host_change_kind {
    CHANGE_SETTING,    /* one of core/driver_settings.def */
    CHANGE_FLOAT_MODE, /* of one thread */
    CHANGE_FORK,       /* the calls go on in a child */
};

/* A callback's C signature. */
enum api_callback {
    CALLBACK_NONE,
    CALLBACK_CONTEXT_ERROR,
    CALLBACK_CONTEXT,
    CALLBACK_MEM,
    CALLBACK_PROGRAM,
    CALLBACK_EVENT,
    CALLBACK_SVM_FREE,
    CALLBACK_NATIVE_KERNEL,
};

struct api_parameter {
    const char *type;
    const char *name;
    enum api_role role;
    int length; /* the position of the parameter that counts its items or bytes, or API_NONE */
    enum object_kind kind;
    enum api_constants constants;
    enum api_callback callback;
    unsigned fixed_length; /* in items or bytes, where no parameter gives it */
    unsigned item_size;    /* of an output that `length` counts in items, not bytes */
};

enum api_result {
    RESULT_STATUS,
    RESULT_OBJECT, /* a handle or region of `result_kind`; the status comes by ROLE_STATUS */
    RESULT_NOTHING,
    RESULT_FUNCTION,
};

enum api_trait {
    TRAIT_QUERY = 1 << 0,   /* changes nothing */
    TRAIT_RETAIN = 1 << 1,  /* of its first argument */
    TRAIT_RELEASE = 1 << 2, /* of its first argument */
    TRAIT_ENQUEUE = 1 << 3,
    TRAIT_LAUNCH = 1 << 4,
    TRAIT_BUILD = 1 << 5,
    TRAIT_WAIT = 1 << 6,         /* always blocks; others do when their `blocking` is true */
    TRAIT_UNREPLAYABLE = 1 << 7, /* depends on code or state that no trace holds */
    TRAIT_HOST = 1 << 8,         /* no OpenCL function, but something that the host did */
};

struct api_call {
    const char *name;
    int version; /* of OpenCL that brought it: 120 for 1.2 */
    unsigned traits;
    const char *result_type;
    enum api_result result;
    enum object_kind result_kind;
    int parameter_count;
    const struct api_parameter *parameters;
};

/* clang-format off */
enum call_id {
#define API_CALL(name, ...) CALL_##name,
#define HOST_STEP API_CALL
#include "core/api_calls.def"
    CALL_COUNT
};

#define API_POSITION(call, type, name, ...) call##_##name
#define API_CALL(name, version, traits, result, ...) \
    enum { name##_none = API_NONE, API_EACH(API_POSITION, name, __VA_ARGS__) };
#define HOST_STEP API_CALL
#include "core/api_calls.def"
/* clang-format on */

extern const struct api_call api_calls[CALL_COUNT];

/* These give API_NONE where there is none. */
int api_find_call(const char *name);
int api_find_parameter(enum call_id id, const char *name);
int api_find_role(enum call_id id, enum api_role role);
