#include "api/opencl/spirv/id_pointers.h"

enum {
    BASE_WORD = 3,
    FIRST_INDEX_WORD = 4,
};

static bool steps_over_elements(unsigned opcode)
{
    return opcode == OP_PTR_ACCESS_CHAIN || opcode == OP_IN_BOUNDS_PTR_ACCESS_CHAIN;
}

static bool derives_pointer(unsigned opcode)
{
    return steps_over_elements(opcode) || opcode == OP_ACCESS_CHAIN ||
           opcode == OP_IN_BOUNDS_ACCESS_CHAIN || opcode == OP_PTR_CAST_TO_GENERIC ||
           opcode == OP_BITCAST;
}

static const struct instruction *pointee_of(const struct spirv *module,
                                            const struct instruction *instruction)
{
    const struct instruction *type = spirv_definition(module, instruction_word(instruction, 1));
    return spirv_definition(module, instruction_word(type, 3));
}

/* An index steps over whole pointees, or else over the components of a vector. */
static struct id_pointer derive(const struct spirv *module, const struct id_pointer *base,
                                const struct instruction *instruction)
{
    struct id_pointer pointer = *base;
    pointer.pointee = pointee_of(module, instruction);
    for (size_t word = FIRST_INDEX_WORD; word < instruction->count; word++) {
        bool is_element = word == FIRST_INDEX_WORD && steps_over_elements(instruction->opcode);
        unsigned made_by = spirv_definition(module, instruction->words[word])->opcode;
        uint64_t step = spirv_number_size(module, is_element ? base->pointee : pointer.pointee);
        pointer.is_constant &= step > 0 && (made_by == OP_CONSTANT || made_by == OP_CONSTANT_NULL);
        pointer.offset += step * spirv_constant_value(module, instruction->words[word]);
    }
    return pointer;
}

GHashTable *spirv_id_pointers(const struct spirv *module)
{
    GHashTable *pointers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (instruction, module->instructions) {
        uint32_t id = instruction_word(instruction, 2);
        const struct id_pointer *base = g_hash_table_lookup(
            pointers, GUINT_TO_POINTER(instruction_word(instruction, BASE_WORD)));

        struct id_pointer pointer = {0};
        if (instruction->opcode == OP_VARIABLE)
            pointer = (struct id_pointer){spirv_built_in(module, id),
                                          pointee_of(module, instruction), .is_constant = true};
        else if (base && derives_pointer(instruction->opcode))
            pointer = derive(module, base, instruction);

        if (pointer.kind)
            g_hash_table_insert(pointers, GUINT_TO_POINTER(id),
                                g_memdup2(&pointer, sizeof pointer));
    }
    return pointers;
}
