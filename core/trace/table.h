/*
 * An API as data. Each API lists its calls once, in the notation of notation.h, and api/table.c
 * joins the lists into the table that shared code walks. A row says what a call does by its
 * effects, and what each parameter is for by its meaning. This needs libc alone, so the recorder
 * can use it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/trace/notation.h"

enum {
    API_MAX_PARAMETERS = 14,
    API_NONE = -1,
    CALL_LIMIT = 1024, /* above every call_id */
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
    OBJECT_SVM,      /* the region that the host and the device share */
    OBJECT_CALLBACK, /* one registration of an application's function */
};

extern const char *const object_kind_names[];

/*
 * What a parameter means, and after the colon the value that a trace holds for it. Any pointer or
 * handle may also be VALUE_NULL or VALUE_WILD.
 */
enum api_role {
    ROLE_NUMBER,           /* NUMBER */
    ROLE_HANDLE,           /* OBJECT */
    ROLE_HANDLES,          /* LIST of OBJECT */
    ROLE_NEW_HANDLE,       /* where a handle is returned: its OBJECT; OUTPUT if none was */
    ROLE_NEW_HANDLES,      /* likewise: LIST of OBJECT, or OUTPUT */
    ROLE_SIZES,            /* an array of size_t: LIST of NUMBER */
    ROLE_PROPERTIES,       /* 64-bit words: LIST of NUMBER or OBJECT, with the closing zero */
    ROLE_IMAGE_FORMAT,     /* LIST by enum image_format_item */
    ROLE_IMAGE_DESC,       /* LIST by enum image_desc_item */
    ROLE_STRING,           /* BYTES, without the NUL */
    ROLE_STRINGS,          /* sources, binaries or names: LIST of BYTES */
    ROLE_LENGTHS,          /* of those strings: OUTPUT, as they follow from the BYTES */
    ROLE_BYTES,            /* read during the call: BYTES */
    ROLE_KERNEL_ARGUMENT,  /* BYTES, with the object that they match if any */
    ROLE_LAUNCH_ARGUMENTS, /* all of a launch's: LIST of BYTES or POINTER */
    ROLE_READ_POINTER,     /* memory that the driver reads or adopts: POINTER with contents */
    ROLE_WRITE_POINTER,    /* memory that the driver writes: POINTER */
    ROLE_POINTER,          /* an address in a known region: POINTER */
    ROLE_POINTERS,         /* LIST of POINTER */
    ROLE_OUTPUT,           /* an answer that is not kept: OUTPUT */
    ROLE_STATUS,           /* where a code is returned: OUTPUT; that is the call's status */
    ROLE_CALLBACK,         /* the OBJECT of this registration */
    ROLE_USER_DATA,        /* NULL */
};

/* What a parameter is for, in words that hold for any API. Shared code asks by these alone. */
enum api_meaning {
    MEANS_NOTHING,
    MEANS_CONTEXT,
    MEANS_QUEUE,
    MEANS_PROGRAM,
    MEANS_KERNEL,
    MEANS_NAME,
    MEANS_PARENT, /* the memory that a new object is a part or a view of */

    MEANS_WAIT_COUNT,
    MEANS_WAIT_LIST,
    MEANS_NEW_EVENT,
    MEANS_EVENT, /* the one that is signalled, polled or watched */
    MEANS_BLOCKING,

    MEANS_FROM, /* the memory object, or the pointer, that is read */
    MEANS_TO,   /* that is written */
    MEANS_FROM_OFFSET,
    MEANS_TO_OFFSET,
    MEANS_SIZE,   /* in bytes, of what is made, moved, mapped or bound */
    MEANS_MEMORY, /* that is mapped, unmapped or freed */
    MEANS_OFFSET, /* in that */

    MEANS_SOURCES,
    MEANS_BINARY,
    MEANS_OPTIONS,
    MEANS_UNITS, /* the programs that are linked */

    MEANS_ARGUMENT_INDEX,
    MEANS_ARGUMENT,
    MEANS_ARGUMENTS, /* that come with the launch */
    MEANS_DIMENSIONS,
    MEANS_RANGE_OFFSET,
    MEANS_RANGE,
    MEANS_GROUP,
    MEANS_GROUP_COUNT, /* in the place of a range */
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

/* The family of names that a number is written with; see api_model.h. */
enum api_constants {
    CONSTANTS_NONE,
    CONSTANTS_BOOL,
    CONSTANTS_ENUM, /* one range of query names, formats, modes and properties */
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
    CHANGE_SETTING,    /* a variable that drivers obey */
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
    enum api_meaning meaning;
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

enum api_effect {
    EFFECT_QUERY = 1 << 0, /* changes nothing */
    EFFECT_CREATE = 1 << 1,
    EFFECT_RETAIN = 1 << 2,    /* of its first argument */
    EFFECT_RELEASE = 1 << 3,   /* of its first argument */
    EFFECT_FREE = 1 << 4,      /* of MEANS_MEMORY, which has no count of references */
    EFFECT_CONFIGURE = 1 << 5, /* sets something about its first argument, or gives a hint */
    EFFECT_BUILD = 1 << 6,
    EFFECT_BIND = 1 << 7, /* a kernel's argument */

    EFFECT_ENQUEUE = 1 << 8, /* the effects below come in a queue's order */
    EFFECT_LAUNCH = 1 << 9,
    EFFECT_TRANSFER = 1 << 10,
    EFFECT_MAP = 1 << 11,
    EFFECT_UNMAP = 1 << 12,
    EFFECT_MARK = 1 << 13,    /* ends with its wait list, or with the whole queue if it has none */
    EFFECT_BARRIER = 1 << 14, /* all later commands of the queue wait for it */

    EFFECT_WAIT = 1 << 15, /* blocks, with no parameters for all queues; so does MEANS_BLOCKING */
    EFFECT_SIGNAL = 1 << 16,
    EFFECT_UNREPLAYABLE = 1 << 17, /* depends on code or state that no trace holds */
    EFFECT_HOST = 1 << 18,         /* no function of an API, but something that the host did */
};

/* Each has a folder in api/. */
enum api_id {
    API_OPENCL,
    API_CUDA,
    API_ID_COUNT,
};

struct api_call {
    const char *name;
    enum api_id api; /* the first one for a step of the host */
    int version;     /* of the API that brought it: 120 for 1.2 */
    unsigned effects;
    const char *result_type;
    enum api_result result;
    enum object_kind result_kind;
    int parameter_count;
    const struct api_parameter *parameters;
};

/* A row of the table: CALL_ and the call's name. The host's steps come first, then each API's. */
typedef int call_id;

/* clang-format off */
enum {
#define HOST_STEP(name, ...) CALL_##name,
#include "core/trace/host_steps.def"
    FIRST_API_CALL
};

#define HOST_STEP API_POSITIONS
#include "core/trace/host_steps.def"
/* clang-format on */

extern const struct api_call api_calls[];
extern const int api_call_count;

/* These give API_NONE where there is none. */
int api_find_call(const char *name);
int api_find_meaning(call_id id, enum api_meaning meaning);
int api_find_role(call_id id, enum api_role role);

/* By the name in the table, for an API's own code and for what reads a trace's file. */
int api_find_parameter(call_id id, const char *name);
