#include "api/opencl/spirv/lines.h"

enum {
    DEBUG_LINE = 103,
    DEBUG_NO_LINE = 104,
};

/* Words of an extended instruction. */
enum {
    EXTENDED_SET = 3,
    EXTENDED_KIND = 4,
    DEBUG_SOURCE = 5,
    DEBUG_FIRST_LINE = 6,
};

bool spirv_is_newer_debug(const struct spirv *module, const struct instruction *instruction,
                          uint32_t kind)
{
    if (instruction->opcode != OP_EXT_INST || instruction_word(instruction, EXTENDED_KIND) != kind)
        return false;

    g_autofree char *set = instruction_string(
        spirv_definition(module, instruction_word(instruction, EXTENDED_SET)), 2);
    return g_str_has_prefix(set, "NonSemantic.Shader.DebugInfo.");
}

bool spirv_begins_line(const struct spirv *module, const struct instruction *instruction)
{
    return instruction->opcode == OP_LINE || spirv_is_newer_debug(module, instruction, DEBUG_LINE);
}

bool spirv_ends_line(const struct spirv *module, const struct instruction *instruction)
{
    return instruction->opcode == OP_NO_LINE || instruction->opcode == OP_LABEL ||
           spirv_is_newer_debug(module, instruction, DEBUG_NO_LINE);
}

uint32_t spirv_line_number(const struct spirv *module, const struct instruction *line)
{
    return line->opcode == OP_LINE
               ? instruction_word(line, 2)
               : spirv_constant_value(module, instruction_word(line, DEBUG_FIRST_LINE));
}

/* A DebugLine names the string itself, or a DebugSource that does. */
char *spirv_line_file(const struct spirv *module, const struct instruction *line)
{
    size_t word = line->opcode == OP_LINE ? 1 : DEBUG_SOURCE;
    const struct instruction *file = spirv_definition(module, instruction_word(line, word));
    if (file->opcode == OP_EXT_INST)
        file = spirv_definition(module, instruction_word(file, DEBUG_SOURCE));
    return instruction_string(file, 2);
}
