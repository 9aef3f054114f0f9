#include "api/opencl/spirv/writer.h"

struct spirv_writer spirv_writer_for(const struct spirv *module)
{
    struct spirv_writer writer = {g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                  module->words[SPIRV_BOUND_WORD]};
    g_array_append_vals(writer.words, module->words, SPIRV_HEADER_WORDS);
    return writer;
}

void spirv_writer_clear(struct spirv_writer *writer)
{
    g_array_unref(writer->words);
}

GBytes *spirv_written(const struct spirv_writer *writer)
{
    g_array_index(writer->words, uint32_t, SPIRV_BOUND_WORD) = writer->bound;
    return g_bytes_new(writer->words->data, writer->words->len * sizeof(uint32_t));
}

void spirv_emit(struct spirv_writer *writer, unsigned opcode, const uint32_t *operands,
                size_t count)
{
    uint32_t first = (count + 1) << SPIRV_COUNT_SHIFT | opcode;
    g_array_append_val(writer->words, first);
    g_array_append_vals(writer->words, operands, count);
}

void spirv_copy(struct spirv_writer *writer, const struct instruction *instruction)
{
    g_array_append_vals(writer->words, instruction->words, instruction->count);
}

uint32_t spirv_constant(struct spirv_writer *writer, const struct instruction *type, uint64_t value)
{
    uint32_t id = instruction_word(type, 1);
    if (instruction_word(type, 2) == 64)
        return EMIT_VALUE(writer, OP_CONSTANT, id, (uint32_t)value, value >> 32);
    return EMIT_VALUE(writer, OP_CONSTANT, id, (uint32_t)value);
}
