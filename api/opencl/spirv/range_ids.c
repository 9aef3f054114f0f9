#include "api/opencl/spirv/range_ids.h"

#include "api/opencl/spirv/id_pointers.h"
#include "api/opencl/spirv/writer.h"

/* The vectors that stand in for what a part of the range would see otherwise. */
enum size {
    OFFSET,
    GLOBAL_SIZE,
    GROUP_SIZE,
    GROUP_COUNT,
    SIZES
};

struct rewriting {
    const struct spirv *module;
    struct spirv_writer *writer;
    GHashTable *pointers; /* from spirv_id_pointers() */
    uint32_t vector;      /* the type of the ids */
    uint32_t global_id;   /* the variable that has it, or that is made to; or 0 */
    uint32_t sizes[SIZES];
};

static bool depends_on_range(enum spirv_built_in kind)
{
    return (kind >= BUILT_IN_GROUP_COUNT && kind <= BUILT_IN_LOCAL_ID) ||
           (kind >= BUILT_IN_GLOBAL_SIZE && kind <= BUILT_IN_GLOBAL_OFFSET);
}

/* The pointer into an id that depends on the range, which the instruction loads from; or NULL. */
static const struct id_pointer *loaded_id(GHashTable *pointers, const struct instruction *load)
{
    const struct id_pointer *pointer =
        g_hash_table_lookup(pointers, GUINT_TO_POINTER(instruction_word(load, 3)));
    return load->opcode == OP_LOAD && pointer && depends_on_range(pointer->kind) ? pointer : NULL;
}

static bool is_whole_or_component(const struct spirv *module, const struct id_pointer *pointer)
{
    if (pointer->pointee->opcode == OP_TYPE_VECTOR)
        return pointer->is_constant && pointer->offset == 0;
    return pointer->is_constant &&
           spirv_number_size(module, pointer->pointee) == sizeof(uint64_t) &&
           pointer->offset % sizeof(uint64_t) == 0 &&
           pointer->offset < MAX_DIMENSIONS * sizeof(uint64_t);
}

bool spirv_can_keep_range_ids(const struct spirv *module)
{
    g_autoptr(GHashTable) pointers = spirv_id_pointers(module);
    FOR_EACH (instruction, module->instructions) {
        enum spirv_built_in kind = instruction->opcode == OP_VARIABLE
                                       ? spirv_built_in(module, instruction_word(instruction, 2))
                                       : BUILT_IN_NONE;
        bool is_other = kind && !depends_on_range(kind) && kind != BUILT_IN_GLOBAL_ID &&
                        kind != BUILT_IN_DIMENSIONS;
        const struct id_pointer *loaded = loaded_id(pointers, instruction);
        if (is_other || (loaded && !is_whole_or_component(module, loaded)))
            return false;
    }
    return true;
}

/* ---- Writing */

static const struct instruction *component_of(const struct rewriting *rewriting)
{
    return spirv_definition(
        rewriting->module,
        instruction_word(spirv_definition(rewriting->module, rewriting->vector), 2));
}

static void define_sizes(struct rewriting *rewriting, const struct launch *launch)
{
    for (enum size size = 0; size < SIZES; size++) {
        uint32_t parts[MAX_DIMENSIONS];
        for (int i = 0; i < MAX_DIMENSIONS; i++) {
            uint64_t global = i < launch->dimensions ? launch->global[i] : 1;
            uint64_t local = MAX(launch->local[i], 1);
            const uint64_t values[SIZES] = {launch->offset[i], global, local, global / local};
            parts[i] = spirv_constant(rewriting->writer, component_of(rewriting), values[size]);
        }
        rewriting->sizes[size] = EMIT_VALUE(rewriting->writer, OP_CONSTANT_COMPOSITE,
                                            rewriting->vector, parts[0], parts[1], parts[2]);
    }
}

static enum size size_for(enum spirv_built_in kind)
{
    if (kind == BUILT_IN_GLOBAL_OFFSET)
        return OFFSET;
    if (kind == BUILT_IN_GLOBAL_SIZE)
        return GLOBAL_SIZE;
    return kind == BUILT_IN_GROUP_COUNT ? GROUP_COUNT : GROUP_SIZE;
}

static void replace_load(struct rewriting *rewriting, uint32_t result, enum spirv_built_in kind)
{
    struct spirv_writer *writer = rewriting->writer;
    uint32_t vector = rewriting->vector;
    if (kind != BUILT_IN_GROUP_ID && kind != BUILT_IN_LOCAL_ID) {
        EMIT(writer, OP_COPY_OBJECT, vector, result, rewriting->sizes[size_for(kind)]);
        return;
    }

    /* Translators expect the loaded vector to be taken apart at once. */
    uint32_t loaded = EMIT_VALUE(writer, OP_LOAD, vector, rewriting->global_id);
    uint32_t parts[MAX_DIMENSIONS];
    for (uint32_t i = 0; i < MAX_DIMENSIONS; i++)
        parts[i] = EMIT_VALUE(writer, OP_COMPOSITE_EXTRACT,
                              instruction_word(component_of(rewriting), 1), loaded, i);

    uint32_t id = EMIT_VALUE(writer, OP_COMPOSITE_CONSTRUCT, vector, parts[0], parts[1], parts[2]);
    uint32_t within = EMIT_VALUE(writer, OP_I_SUB, vector, id, rewriting->sizes[OFFSET]);
    EMIT(writer, kind == BUILT_IN_GROUP_ID ? OP_U_DIV : OP_U_MOD, vector, result, within,
         rewriting->sizes[GROUP_SIZE]);
}

static void replace_component(struct rewriting *rewriting, const struct instruction *load,
                              const struct id_pointer *pointer)
{
    uint32_t whole = rewriting->writer->bound++;
    replace_load(rewriting, whole, pointer->kind);
    EMIT(rewriting->writer, OP_COMPOSITE_EXTRACT, instruction_word(load, 1),
         instruction_word(load, 2), whole, (uint32_t)(pointer->offset / sizeof(uint64_t)));
}

/* An entry point lists the variables that it reads, after its name. */
static void add_to_entry_point(struct rewriting *rewriting, const struct instruction *entry)
{
    g_autofree char *name = instruction_string(entry, 3);
    bool has_it = !rewriting->global_id;
    for (size_t i = 3 + strlen(name) / sizeof(uint32_t) + 1; i < entry->count; i++)
        has_it |= entry->words[i] == rewriting->global_id;

    uint32_t first = entry->words[0] + ((uint32_t)!has_it << SPIRV_COUNT_SHIFT);
    g_array_append_val(rewriting->writer->words, first);
    g_array_append_vals(rewriting->writer->words, entry->words + 1, entry->count - 1);
    g_array_append_vals(rewriting->writer->words, &rewriting->global_id, !has_it);
}

static void rewrite(struct rewriting *rewriting, const struct instruction *instruction)
{
    const struct id_pointer *loaded = loaded_id(rewriting->pointers, instruction);
    bool names_id = instruction->opcode == OP_DECORATE &&
                    instruction_word(instruction, 1) == rewriting->global_id &&
                    instruction_word(instruction, 2) == DECORATION_BUILT_IN;

    if (loaded && loaded->pointee->opcode == OP_TYPE_VECTOR)
        replace_load(rewriting, instruction_word(instruction, 2), loaded->kind);
    else if (loaded)
        replace_component(rewriting, instruction, loaded);
    else if (names_id)
        EMIT(rewriting->writer, OP_DECORATE, rewriting->global_id, DECORATION_BUILT_IN,
             BUILT_IN_GLOBAL_ID);
    else if (instruction->opcode == OP_ENTRY_POINT)
        add_to_entry_point(rewriting, instruction);
    else
        spirv_copy(rewriting->writer, instruction);
}

/* Without the global id, a variable that no load is left for is made to give it. */
static void find_variables(struct rewriting *rewriting)
{
    FOR_EACH (variable, rewriting->module->instructions) {
        uint32_t id = instruction_word(variable, 2);
        enum spirv_built_in kind =
            variable->opcode == OP_VARIABLE ? spirv_built_in(rewriting->module, id) : BUILT_IN_NONE;
        if (depends_on_range(kind))
            rewriting->vector = instruction_word(
                spirv_definition(rewriting->module, instruction_word(variable, 1)), 3);
        if (kind == BUILT_IN_GLOBAL_ID || (depends_on_range(kind) && !rewriting->global_id))
            rewriting->global_id = id;
    }
}

GBytes *spirv_with_range_ids(GBytes *bytes, const struct launch *launch)
{
    SCOPED(spirv) module = spirv_read(bytes);
    g_autoptr(GHashTable) pointers = spirv_id_pointers(&module);
    struct rewriting rewriting = {.module = &module, .pointers = pointers};
    find_variables(&rewriting);
    if (!rewriting.vector || !spirv_can_keep_range_ids(&module))
        return NULL;

    SCOPED(spirv_writer) writer = spirv_writer_for(&module);
    rewriting.writer = &writer;
    bool has_sizes = false;
    FOR_EACH (instruction, module.instructions) {
        if (instruction->opcode == OP_FUNCTION && !has_sizes) {
            define_sizes(&rewriting, launch);
            has_sizes = true;
        }
        rewrite(&rewriting, instruction);
    }

    return spirv_written(&writer);
}
