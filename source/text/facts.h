/*
 * What one program's source says, under its build options. libclang fills all of it; where that
 * cannot run, tokens fill what they show. Lines are those of program_source()'s text, and
 * source_origin() maps them to the user's files.
 */
#pragma once

#include "core/base/shape.h"
#include "source/text/number_type.h"

enum type_kind {
    TYPE_UNKNOWN, /* tokens do not show it */
    TYPE_NUMBER,
    TYPE_RECORD,
    TYPE_IMAGE,
    TYPE_SAMPLER,
    TYPE_OTHER,
};

enum address_space {
    SPACE_UNKNOWN,
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_PRIVATE,
};

struct source_field {
    char *name;
    char *type;
    uint64_t offset;
    uint64_t size;
};
DECLARE_SHAPE(source_field)

/* A number in a struct, however deep, or an array of numbers. */
struct source_member {
    char *name;   /* "mass", "box.low", "corners[1].x" */
    char *number; /* for number_type_named() */
    uint64_t offset;
    uint64_t count; /* 0 for one that is no array */
};
DECLARE_SHAPE(source_member)

struct source_type {
    char *written;   /* "global const real4 *"; never NULL */
    char *canonical; /* with no macros or typedefs; NULL from tokens */
    bool is_pointer;

    /* The rest is about what a pointer points to, or else about the value. */
    enum type_kind kind;
    enum address_space space;
    bool is_const;      /* also for constant memory, and an image that is only read */
    bool is_write_only; /* of an image */
    char *number;       /* for type_number() */
    uint64_t size;      /* or 0 */
    uint64_t alignment; /* or 0 */
    LIST_OF(struct source_field) fields;
    /* Of a struct that holds only numbers, by their offsets. Tokens give these, never a compiler.
     */
    LIST_OF(struct source_member) members;
};
DECLARE_SHAPE(source_type)

struct source_parameter {
    char *name; /* empty where it has none */
    struct source_type type;
};
DECLARE_SHAPE(source_parameter)

struct source_argument {
    char *text;   /* as written */
    char *string; /* the string literal that it is or holds, with its quotes; or NULL */
};
DECLARE_SHAPE(source_argument)

struct source_call {
    char *name;
    int line;
    uint32_t callee;                           /* for facts_callee() */
    LIST_OF(struct source_argument) arguments; /* of one like printf; none from tokens */
};
DECLARE_SHAPE(source_call)

struct source_array {
    char *name;
    int line;
    enum address_space space;
    uint64_t size; /* in bytes */
};
DECLARE_SHAPE(source_array)

struct source_function {
    char *name;
    int line;
    bool is_defined;     /* else it is only declared */
    bool is_overloaded;  /* others may have its name */
    bool has_parameters; /* false where tokens cannot show them, so that the list says nothing */
    char *attributes;    /* a text that holds them; see kernel_required_group() */
    struct source_type result;
    LIST_OF(struct source_parameter) parameters;
    LIST_OF(struct source_call) calls;
    LIST_OF(struct source_array) arrays; /* none from tokens */
};
DECLARE_SHAPE(source_function)

/* A use of a macro that the source or its options define. */
struct source_expansion {
    char *name;
    int line;
    int definition_line; /* 0 for one from the options */
};
DECLARE_SHAPE(source_expansion)

struct source_facts {
    bool is_compiled; /* else they come from tokens, which see through few macros */
    LIST_OF(struct source_function) functions;
    LIST_OF(struct source_array) arrays; /* outside the functions */
    LIST_OF(struct source_expansion) expansions;
};
DECLARE_SHAPE(source_facts)

/* These take NULL, and give NULL where there is none. */
const struct source_function *facts_function(const struct source_facts *facts, const char *name);
const struct source_function *facts_callee(const struct source_facts *facts,
                                           const struct source_call *call);
const struct source_parameter *function_parameter(const struct source_function *function,
                                                  size_t index);

/* The function `name` and all that it calls, directly or not, as pointers to source_function. */
GPtrArray *facts_reachable(const struct source_facts *facts, const char *name);

/* The number that the type is, or points to. */
bool type_number(const struct source_type *type, struct number_type *found);

/* "global const float4" for a pointer to that. The caller frees it. */
char *type_pointee_text(const struct source_type *type);

/* Whether a call through one declaration would pass or take what the other does not expect. */
bool signatures_differ(const struct source_function *a, const struct source_function *b);

/* "float scale(float x, int n)". The caller frees it. */
char *signature_text(const struct source_function *function);
