#include "api/opencl/spirv/module.h"

enum {
    MAGIC = 0x07230203,
    LAST_TYPE = 38, /* of the opcodes */
};

uint32_t instruction_word(const struct instruction *instruction, size_t index)
{
    return index < instruction->count ? instruction->words[index] : 0;
}

char *instruction_string(const struct instruction *instruction, size_t index)
{
    if (index >= instruction->count)
        return g_strdup("");
    return g_strndup((const char *)&instruction->words[index],
                     (instruction->count - index) * sizeof(uint32_t));
}

static void index_instruction(struct spirv *module, struct instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    void *first = GUINT_TO_POINTER(instruction_word(instruction, 1));
    void *second = GUINT_TO_POINTER(instruction_word(instruction, 2));

    if (opcode == OP_STRING || opcode == OP_EXT_INST_IMPORT ||
        (opcode >= OP_TYPE_INT && opcode <= LAST_TYPE))
        g_hash_table_insert(module->definitions, first, instruction);
    else if (opcode == OP_EXT_INST || opcode == OP_VARIABLE || opcode == OP_FUNCTION ||
             opcode == OP_CONSTANT || opcode == OP_CONSTANT_NULL)
        g_hash_table_insert(module->definitions, second, instruction);
    else if (opcode == OP_DECORATE && instruction_word(instruction, 2) == DECORATION_BUILT_IN)
        g_hash_table_insert(module->built_ins, first,
                            GUINT_TO_POINTER(instruction_word(instruction, 3)));
}

struct spirv spirv_read(GBytes *bytes)
{
    size_t size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    struct spirv module = {g_memdup2(data, size), .definitions = g_hash_table_new(NULL, NULL),
                           .built_ins = g_hash_table_new(NULL, NULL)};
    size_t end = size / sizeof(uint32_t);
    if (end < SPIRV_HEADER_WORDS || module.words[0] != MAGIC)
        return module;

    for (size_t at = SPIRV_HEADER_WORDS, count; at < end; at += count) {
        count = module.words[at] >> SPIRV_COUNT_SHIFT;
        if (count == 0 || count > end - at) {
            g_free(TAKE(module.instructions).items);
            break;
        }
        *list_add(&module.instructions) =
            (struct instruction){(uint16_t)module.words[at], &module.words[at], count};
    }

    FOR_EACH (instruction, module.instructions)
        index_instruction(&module, instruction);
    return module;
}

void spirv_clear(struct spirv *module)
{
    g_free(module->words);
    g_free(module->instructions.items);
    g_hash_table_unref(module->definitions);
    g_hash_table_unref(module->built_ins);
}

const struct instruction *spirv_definition(const struct spirv *module, uint32_t id)
{
    static const struct instruction none;
    const struct instruction *found =
        g_hash_table_lookup(module->definitions, GUINT_TO_POINTER(id));
    return found ?: &none;
}

enum spirv_built_in spirv_built_in(const struct spirv *module, uint32_t variable)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(module->built_ins, GUINT_TO_POINTER(variable)));
}

uint32_t spirv_constant_value(const struct spirv *module, uint32_t id)
{
    const struct instruction *constant = spirv_definition(module, id);
    return constant->opcode == OP_CONSTANT ? instruction_word(constant, 3) : 0;
}

uint64_t spirv_number_size(const struct spirv *module, const struct instruction *type)
{
    uint64_t width = type->opcode == OP_TYPE_VECTOR ? instruction_word(type, 3) : 1;
    if (type->opcode == OP_TYPE_VECTOR)
        type = spirv_definition(module, instruction_word(type, 2));
    bool is_number = type->opcode == OP_TYPE_INT || type->opcode == OP_TYPE_FLOAT;
    return is_number ? width * instruction_word(type, 2) / CHAR_BIT : 0;
}
