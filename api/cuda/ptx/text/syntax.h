/* A PTX module as it was written. All of it belongs to the module, and lasts as long. */
#pragma once

#include "core/base/list.h"

enum ptx_class {
    CLASS_BITS,
    CLASS_UNSIGNED,
    CLASS_SIGNED,
    CLASS_FLOAT,
    CLASS_PREDICATE,
};

struct ptx_type {
    const char *name;
    enum ptx_class class;
    int bits;  /* of one lane */
    int lanes; /* 2 for a pair of halves */
    int fraction_bits;
};

/* NULL for a word that is no type. */
const struct ptx_type *ptx_type_named(const char *name);

static inline int ptx_type_size(const struct ptx_type *type)
{
    return MAX(type->bits * type->lanes / 8, 1);
}

enum ptx_space {
    PTX_GENERIC,
    PTX_REGISTER,
    PTX_GLOBAL,
    PTX_CONSTANT,
    PTX_SHARED,
    PTX_LOCAL,
    PTX_PARAMETER,
};

/* PTX_GENERIC for a word that is no space. */
enum ptx_space ptx_space_named(const char *name);

enum ptx_operand_kind {
    PTX_NAME, /* plus `number` */
    PTX_INTEGER,
    PTX_FLOAT_BITS, /* `number`, of a float if `is_single` and else of a double */
    PTX_ADDRESS,    /* [name + number], where `name` may be NULL */
    PTX_VECTOR,
    PTX_LIST,
    PTX_PAIR, /* a|b */
};

struct ptx_operand {
    enum ptx_operand_kind kind;
    const char *name;
    uint64_t number;
    bool is_single;
    bool is_negated;
    int byte; /* in an initializer: 1 more than the number of the one byte that is meant, or 0 */
    LIST_OF(struct ptx_operand) items;
};

struct ptx_variable {
    const char *name;
    enum ptx_space space;
    const struct ptx_type *type; /* NULL for a texture or the like */
    uint64_t size;               /* 0 for shared memory that a launch sizes */
    uint64_t alignment;
    uint64_t count; /* of registers declared as name<count>; else 0 */
    LIST_OF(struct ptx_operand) values;
};

struct ptx_place {
    int file; /* the number of a .file; 0 where there is none */
    int line;
    int column;
};

enum ptx_statement_kind {
    PTX_INSTRUCTION,
    PTX_LABEL,
    PTX_DECLARATION,
    PTX_OPENING,
    PTX_CLOSING,
};

struct ptx_statement {
    enum ptx_statement_kind kind;
    int line; /* in the PTX */
    struct ptx_place place;
    const char *name;         /* of a label; or all of an instruction's, as in "ld.global.f32" */
    struct ptx_operand guard; /* with no name where there is none */
    LIST_OF(struct ptx_operand) operands;
    struct ptx_variable variable;
};

struct ptx_function {
    const char *name;
    bool is_kernel;
    bool is_defined;
    size_t result_count;
    LIST_OF(struct ptx_variable) parameters; /* its results come first */
    uint64_t most_threads;                   /* or 0 */
    LIST_OF(struct ptx_statement) body;
};

struct ptx_module {
    LIST_OF(struct ptx_variable) variables;
    LIST_OF(struct ptx_function) functions;
    GHashTable *files; /* paths by number */
    GStringChunk *names;
    const char *text;
};

void ptx_module_free(struct ptx_module *module);

/* Its definition where it has one, else its declaration; or NULL. */
const struct ptx_function *ptx_find_function(const struct ptx_module *module, const char *name);
