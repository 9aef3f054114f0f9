/* What only an API knows about causes. api/rules.c lists each API's. */
#pragma once

#include "diagnosis/context/context.h"
#include "source/clang/node.h"

struct bad_access;

/* It adds any number of findings with conclude(), and gives true as soon as that does. */
struct rule {
    const char *name;
    bool (*apply)(struct diagnosis_context *context);
    const char *after; /* of an API's own: the rule of rules.def that it follows */
};

/* A function of the kernels' language that passes a value on, and prints it where it is bad. */
struct value_check {
    const char *name;
    const char *label; /* printed before the three ids and the value, a float's as its 32 bits */
    bool replaces;     /* it passes 0 on for a bad value */
    struct conversion conversion; /* the value is a float to be converted, if this is set */
    struct bounds bounds;         /* else it is an index */
};

struct api_rules {
    const struct rule *rules;   /* up to one with no name */
    const struct rule *misuses; /* likewise: those that need no fault, for `check` */

    /* The first condition of the specification that the call breaks, with the values; or NULL. */
    const char *(*broken_condition)(struct diagnosis_context *context, const struct call *call);

    /* Why a driver cannot be blamed for what follows from these calls, or NULL. */
    const char *(*doubt)(struct diagnosis_context *context);

    /* The argument of the launch at fault that the access's pointer came from, if a run shows it.
     */
    const struct launch_argument *(*find_target)(struct diagnosis_context *context,
                                                 const struct bad_access *access);

    /* Appends the function's definition, as one line. */
    void (*define_check)(GString *text, const struct value_check *check);

    /*
     * Source that defines, for diagnosis/loops/: crashtool_item, the work-item's place in its
     * range as one number; crashtool_store(ADDRESS); crashtool_bits4(FLOAT) and
     * crashtool_bits8(DOUBLE); and crashtool_print(LABEL, NUMBER, BITS), which prints a line of
     * that label, the three ids and the two numbers.
     */
    const char *loop_macros;

    /* Build options under which a kernel cannot print; NULL ends them. */
    const char *const *silencing_options;

    /* Names for sentences. */
    const char *queue_wait;     /* the call that waits for a queue */
    const char *in_place_flag;  /* that has a driver use the host's memory in place */
    const char *resource_error; /* the code for a launch that asks for too much */
    const char *invalid_errors; /* what the codes for an invalid call start with */
};

extern const struct api_rules *const api_rules[API_ID_COUNT];

static inline const struct api_rules *context_rules(const struct diagnosis_context *context)
{
    return api_rules[trace_api(context->trace)];
}

/* "OpenCL" */
static inline const char *api_title(const struct diagnosis_context *context)
{
    return api_models[trace_api(context->trace)]->name;
}

static inline const struct api_words *api_words(const struct diagnosis_context *context)
{
    return &api_models[trace_api(context->trace)]->words;
}

/* Returns from the calling function if the expression gives a reason. */
#define REQUIRE(expression)                                                                        \
    do {                                                                                           \
        const char *reason = (expression);                                                         \
        if (reason)                                                                                \
            return reason;                                                                         \
    } while (0)
