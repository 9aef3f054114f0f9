/* Writes a changed copy of a module, instruction by instruction. */
#pragma once

#include "api/opencl/spirv/module.h"

struct spirv_writer {
    GArray *words;
    uint32_t bound; /* the next free id */
};

/* For a module that has instructions. */
struct spirv_writer spirv_writer_for(const struct spirv *module);
void spirv_writer_clear(struct spirv_writer *writer);
GBytes *spirv_written(const struct spirv_writer *writer);

#define EMIT(writer, opcode, ...)                                                                  \
    spirv_emit(writer, opcode, (uint32_t[]){__VA_ARGS__},                                          \
               sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
void spirv_emit(struct spirv_writer *writer, unsigned opcode, const uint32_t *operands,
                size_t count);
void spirv_copy(struct spirv_writer *writer, const struct instruction *instruction);

/* An instruction with a type and a new result, whose id it gives. */
#define EMIT_VALUE(writer, opcode, type, ...)                                                      \
    ({                                                                                             \
        uint32_t made[] = {type, 0, __VA_ARGS__};                                                  \
        made[1] = (writer)->bound++;                                                               \
        spirv_emit(writer, opcode, made, G_N_ELEMENTS(made));                                      \
        made[1];                                                                                   \
    })

/* Likewise for a constant of this type of integer, which has 32 or 64 bits. */
uint32_t spirv_constant(struct spirv_writer *writer, const struct instruction *type,
                        uint64_t value);
