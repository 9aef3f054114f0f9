/* A SPIR-V module as a list of instructions. Any bytes are accepted. */
#pragma once

#include "core/base/list.h"

enum spirv_opcode {
    OP_NAME = 5,
    OP_STRING = 7,
    OP_LINE = 8,
    OP_EXT_INST_IMPORT = 11,
    OP_EXT_INST = 12,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_TYPE_BOOL = 20,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_CONSTANT_COMPOSITE = 44,
    OP_CONSTANT_NULL = 46,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_CALL = 57,
    OP_VARIABLE = 59,
    OP_LOAD = 61,
    OP_STORE = 62,
    OP_ACCESS_CHAIN = 65,
    OP_IN_BOUNDS_ACCESS_CHAIN = 66,
    OP_PTR_ACCESS_CHAIN = 67,
    OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
    OP_DECORATE = 71,
    OP_COMPOSITE_CONSTRUCT = 80,
    OP_COMPOSITE_EXTRACT = 81,
    OP_COPY_OBJECT = 83,
    OP_CONVERT_PTR_TO_U = 117,
    OP_CONVERT_U_TO_PTR = 120,
    OP_PTR_CAST_TO_GENERIC = 121,
    OP_BITCAST = 124,
    OP_I_ADD = 128,
    OP_I_SUB = 130,
    OP_I_MUL = 132,
    OP_U_DIV = 134,
    OP_U_MOD = 137,
    OP_SELECT = 169,
    OP_U_LESS_THAN = 176,
    OP_ATOMIC_LOAD = 227,
    OP_ATOMIC_STORE = 228,
    OP_ATOMIC_XOR = 242,
    OP_LABEL = 248,
    OP_NO_LINE = 317,
};

enum spirv_built_in {
    BUILT_IN_NONE = 0,
    BUILT_IN_GROUP_COUNT = 24,
    BUILT_IN_GROUP_SIZE = 25,
    BUILT_IN_GROUP_ID = 26,
    BUILT_IN_LOCAL_ID = 27,
    BUILT_IN_GLOBAL_ID = 28,
    BUILT_IN_DIMENSIONS = 30,
    BUILT_IN_GLOBAL_SIZE = 31,
    BUILT_IN_ENQUEUED_GROUP_SIZE = 32,
    BUILT_IN_GLOBAL_OFFSET = 33,
};

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_BOUND_WORD = 3, /* which is above every id */
    SPIRV_COUNT_SHIFT = 16,
    DECORATION_BUILT_IN = 11,
};

struct instruction {
    unsigned opcode;
    const uint32_t *words; /* the first has the opcode */
    size_t count;
};

struct spirv {
    uint32_t *words;
    LIST_OF(struct instruction) instructions; /* none for bytes that are no module */
    GHashTable *definitions;                  /* of types, strings, variables and the like, by id */
    GHashTable *built_ins;                    /* by the id of a variable */
};

struct spirv spirv_read(GBytes *bytes);
void spirv_clear(struct spirv *module);

/* 0 past the end. */
uint32_t instruction_word(const struct instruction *instruction, size_t index);

/* The string that starts at that word. The caller frees it. */
char *instruction_string(const struct instruction *instruction, size_t index);

/* Never NULL: an instruction of no words where the id is not among the definitions. */
const struct instruction *spirv_definition(const struct spirv *module, uint32_t id);

enum spirv_built_in spirv_built_in(const struct spirv *module, uint32_t variable);

/* The low word of a constant; 0 for any other id. */
uint32_t spirv_constant_value(const struct spirv *module, uint32_t id);

/* In bytes, of a number or a vector of them; else 0. */
uint64_t spirv_number_size(const struct spirv *module, const struct instruction *type);
