/* What an API's table cannot say about its calls and numbers. api/model.c lists each API's. */
#pragma once

#include "core/trace/call.h"

enum memory_form {
    FORM_NONE,
    FORM_BUFFER, /* plain bytes behind a handle */
    FORM_IMAGE,
    FORM_PIPE,
    FORM_REGION, /* plain bytes behind a pointer */
};

/* Memory as the call that makes it describes it. */
struct new_memory {
    enum memory_form form;
    uint32_t parent;          /* whose bytes it shares, or 0 */
    uint64_t offset;          /* in the parent */
    uint64_t size;            /* 0 where the call does not give it in bytes */
    const struct value *host; /* the VALUE_POINTER to memory that it uses in place, or NULL */
    bool is_read_only;        /* for kernels */
};

enum queue_order {
    ORDER_UNCHANGED,
    ORDER_KEPT,
    ORDER_FREE,
};

/* What an API's users call things. */
struct api_words {
    const char *item;     /* "work-item" */
    const char *group;    /* "work-group" */
    const char *local;    /* the memory that a group shares */
    const char *private;  /* that of one work-item */
    const char *region;   /* memory behind a pointer */
    bool counts_by_group; /* a work-item goes by its group and its place in that, not by a global id
                           */
    const char *const *objects; /* by enum object_kind, where it has its own names; or NULL */
};

struct api_model {
    const char *name; /* "OpenCL" */
    struct api_words words;
    const char *const *settings; /* the variables that its drivers obey, up to a NULL */
    /* Kernels reach all memory by its addresses, which may lie in any argument or in other memory.
     */
    bool has_one_address_space;
    /* Any later call, of any library, may be the first to tell of a kernel's fault. */
    bool has_late_faults;

    /* The number's name in that family, or NULL. For flags, the name of exactly these bits. */
    const char *(*constant_name)(enum api_constants family, int64_t number);

    /* A C expression for the number, by its names if it has any. The caller frees it. */
    char *(*constant_text)(enum api_constants family, uint64_t number);

    /* For a call whose result is an OBJECT_MEM or an OBJECT_SVM. */
    struct new_memory (*new_memory)(const struct call *maker);

    /* For an EFFECT_MAP: whether the host may store in the mapping. */
    bool (*maps_for_writing)(const struct call *map);

    /* For a call that makes a queue or configures one: the order of its commands from then on. */
    enum queue_order (*queue_order)(const struct call *call);

    /* The first format of traces whose readers know the call. NULL where all know all. */
    int (*trace_format)(const struct call *call);
};

extern const struct api_model *const api_models[API_ID_COUNT];

static inline const struct api_model *call_api_model(const struct call *call)
{
    return api_models[call_api(call)->api];
}

/* "queue", or "stream" in an API that says so. */
const char *object_word(enum api_id api, enum object_kind kind);

/* The name of an error code in the first API that has it, or NULL. */
const char *status_name(int status);
