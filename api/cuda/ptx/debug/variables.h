/* A function's variables as its source had them, and where the PTX keeps each. */
#pragma once

#include "api/cuda/ptx/debug/sections.h"
#include "api/cuda/ptx/debug/types.h"
#include "api/cuda/ptx/text/syntax.h"

/* Between two statements, by their indices. */
struct variable_place {
    size_t first;
    size_t end;
    char *name; /* of a register, or of the memory that it lies in */
    bool is_register;
    uint64_t offset;
};

struct source_variable {
    char *name;
    char *type; /* in C */
    bool is_parameter;
    bool is_pointer;
    bool is_array;
    uint64_t size;
    LIST_OF(struct variable_place) places;
};

struct source_function {
    char *name; /* NULL where the debug information does not have the function */
    LIST_OF(struct source_variable) variables;
};

struct source_function source_function_read(const struct debug_sections *sections,
                                            struct c_types *types, const struct ptx_module *module,
                                            const struct ptx_function *function);
void source_function_clear(struct source_function *function);
