#include "api/opencl/spirv/traps.h"

#include "api/opencl/spirv/id_pointers.h"
#include "api/opencl/spirv/lines.h"
#include "api/opencl/spirv/writer.h"

/* No process has memory from here up to twice this. */
#define TRAP_BASE (UINT64_C(1) << 45)

enum {
    TRAP_SPACING = 128, /* which any type is aligned to */
    MOST_ACCESSES = 1 << 12,
};

/* A trap holds the remainder of each id. */
static const uint64_t id_ranges[MAX_DIMENSIONS] = {1 << 12, 1 << 8, 1 << 6};

static uint64_t id_factor(int dimension)
{
    uint64_t factor = (uint64_t)TRAP_SPACING * MOST_ACCESSES;
    for (int i = 0; i < dimension; i++)
        factor *= id_ranges[i];
    return factor;
}

/* ---- The accesses */

struct pointer_use {
    const struct instruction *instruction;
    size_t word;                    /* that is the pointer */
    const struct instruction *type; /* of that */
    const struct instruction *line; /* or NULL */
};

struct pointer_uses {
    struct pointer_use *items;
    size_t count;
};

static void pointer_uses_clear(struct pointer_uses *uses)
{
    g_free(uses->items);
}

/* 0 for an instruction that is no access. */
static size_t pointer_word(unsigned opcode)
{
    if (opcode == OP_STORE || opcode == OP_ATOMIC_STORE)
        return 1;
    return opcode == OP_LOAD || (opcode >= OP_ATOMIC_LOAD && opcode <= OP_ATOMIC_XOR) ? 3 : 0;
}

/* The storage classes UniformConstant, CrossWorkgroup and Generic. */
static bool may_point_to_buffer(const struct instruction *type)
{
    uint32_t storage = instruction_word(type, 2);
    return type->opcode == OP_TYPE_POINTER && (storage == 0 || storage == 5 || storage == 8);
}

static struct pointer_uses find_uses(const struct spirv *module)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) ids = spirv_id_pointers(module);
    struct pointer_uses uses = {0};
    const struct instruction *line = NULL;
    FOR_EACH (instruction, module->instructions) {
        unsigned opcode = instruction->opcode;
        if (spirv_begins_line(module, instruction))
            line = instruction;
        else if (spirv_ends_line(module, instruction))
            line = NULL;

        size_t word = pointer_word(opcode);
        const struct instruction *type =
            word ? g_hash_table_lookup(types, GUINT_TO_POINTER(instruction_word(instruction, word)))
                 : NULL;
        if (type && word < instruction->count && uses.count < MOST_ACCESSES)
            *list_add(&uses) = (struct pointer_use){instruction, word, type, line};

        /* Whatever has a result names its type first. */
        const struct instruction *own = spirv_definition(module, instruction_word(instruction, 1));
        void *result = GUINT_TO_POINTER(instruction_word(instruction, 2));
        if (own != instruction && opcode != OP_VARIABLE && opcode != OP_NAME &&
            may_point_to_buffer(own) && !g_hash_table_contains(ids, result))
            g_hash_table_insert(types, result, (void *)own);
    }
    return uses;
}

/* In bytes; 1 for what is no number. */
static uint64_t pointee_size(const struct spirv *module, const struct instruction *pointer)
{
    return spirv_number_size(module, spirv_definition(module, instruction_word(pointer, 3))) ?: 1;
}

/* ---- Rewriting */

struct trapping {
    const struct spirv *module;
    struct spirv_writer *writer;
    const struct instruction *whole; /* the type of 64 bits */
    uint32_t truth;                  /* the type */
    uint32_t global_id;              /* the variable, or 0 */
    uint32_t vector;                 /* its type */

    /* Constants. Those of the uses follow each other: a size and a trap for each. */
    uint32_t address;
    uint32_t ranges[MAX_DIMENSIONS];
    uint32_t factors[MAX_DIMENSIONS];
    uint32_t first_of_uses;
};

static void find_types(struct trapping *trapping)
{
    FOR_EACH (instruction, trapping->module->instructions) {
        uint32_t second = instruction_word(instruction, 2);
        if (instruction->opcode == OP_TYPE_INT && second == 64)
            trapping->whole = instruction;
        if (instruction->opcode == OP_TYPE_BOOL)
            trapping->truth = instruction_word(instruction, 1);
        if (instruction->opcode == OP_VARIABLE &&
            spirv_built_in(trapping->module, second) == BUILT_IN_GLOBAL_ID) {
            trapping->global_id = second;
            trapping->vector = instruction_word(
                spirv_definition(trapping->module, instruction_word(instruction, 1)), 3);
        }
    }
}

static void define_constants(struct trapping *trapping, const struct pointer_uses *uses,
                             uint64_t address)
{
    struct spirv_writer *writer = trapping->writer;
    if (!trapping->truth) {
        trapping->truth = writer->bound++;
        EMIT(writer, OP_TYPE_BOOL, trapping->truth);
    }

    trapping->address = spirv_constant(writer, trapping->whole, address);
    for (int i = 0; i < MAX_DIMENSIONS; i++) {
        trapping->ranges[i] = spirv_constant(writer, trapping->whole, id_ranges[i]);
        trapping->factors[i] = spirv_constant(writer, trapping->whole, id_factor(i));
    }

    trapping->first_of_uses = writer->bound;
    for (size_t i = 0; i < uses->count; i++) {
        spirv_constant(writer, trapping->whole,
                       pointee_size(trapping->module, uses->items[i].type));
        spirv_constant(writer, trapping->whole, TRAP_BASE + i * TRAP_SPACING);
    }
}

static uint32_t add_ids(const struct trapping *trapping, uint32_t sum)
{
    struct spirv_writer *writer = trapping->writer;
    uint32_t whole = instruction_word(trapping->whole, 1);
    uint32_t ids = EMIT_VALUE(writer, OP_LOAD, trapping->vector, trapping->global_id);
    for (uint32_t i = 0; i < MAX_DIMENSIONS; i++) {
        uint32_t id = EMIT_VALUE(writer, OP_COMPOSITE_EXTRACT, whole, ids, i);
        uint32_t rest = EMIT_VALUE(writer, OP_U_MOD, whole, id, trapping->ranges[i]);
        uint32_t term = EMIT_VALUE(writer, OP_I_MUL, whole, rest, trapping->factors[i]);
        sum = EMIT_VALUE(writer, OP_I_ADD, whole, sum, term);
    }
    return sum;
}

static void write_trapped(const struct trapping *trapping, const struct pointer_use *use,
                          size_t number)
{
    struct spirv_writer *writer = trapping->writer;
    uint32_t whole = instruction_word(trapping->whole, 1);
    uint32_t size = trapping->first_of_uses + 2 * number;
    uint32_t trap = trapping->global_id ? add_ids(trapping, size + 1) : size + 1;

    uint32_t start =
        EMIT_VALUE(writer, OP_CONVERT_PTR_TO_U, whole, use->instruction->words[use->word]);
    uint32_t within = EMIT_VALUE(writer, OP_I_SUB, whole, trapping->address, start);
    uint32_t touches = EMIT_VALUE(writer, OP_U_LESS_THAN, trapping->truth, within, size);
    uint32_t chosen = EMIT_VALUE(writer, OP_SELECT, whole, touches, trap, start);
    uint32_t pointer =
        EMIT_VALUE(writer, OP_CONVERT_U_TO_PTR, instruction_word(use->type, 1), chosen);

    size_t place = writer->words->len + use->word;
    spirv_copy(writer, use->instruction);
    g_array_index(writer->words, uint32_t, place) = pointer;
}

GBytes *spirv_with_traps(GBytes *bytes, uint64_t address)
{
    SCOPED(spirv) module = spirv_read(bytes);
    SCOPED(pointer_uses) uses = find_uses(&module);
    struct trapping trapping = {.module = &module};
    find_types(&trapping);
    if (!trapping.whole || uses.count == 0)
        return NULL;

    SCOPED(spirv_writer) writer = spirv_writer_for(&module);
    trapping.writer = &writer;
    size_t next = 0;
    FOR_EACH (instruction, module.instructions) {
        if (instruction->opcode == OP_FUNCTION && !trapping.address)
            define_constants(&trapping, &uses, address);

        if (next < uses.count && uses.items[next].instruction == instruction) {
            write_trapped(&trapping, &uses.items[next], next);
            next++;
        } else {
            spirv_copy(&writer, instruction);
        }
    }
    return spirv_written(&writer);
}

bool spirv_read_trap(GBytes *bytes, uint64_t trap, struct module_place *place)
{
    SCOPED(spirv) module = spirv_read(bytes);
    SCOPED(pointer_uses) uses = find_uses(&module);
    uint64_t code = trap - TRAP_BASE;
    size_t number = code / TRAP_SPACING % MOST_ACCESSES;
    if (code >= TRAP_BASE || number >= uses.count)
        return false;

    struct trapping trapping = {.module = &module};
    find_types(&trapping);
    place->has_work_item = trapping.global_id != 0;
    for (int i = 0; place->has_work_item && i < MAX_DIMENSIONS; i++)
        place->work_item[i] += (code / id_factor(i) - place->work_item[i]) % id_ranges[i];

    const struct instruction *line = uses.items[number].line;
    place->line = line ? (int)MIN(spirv_line_number(&module, line), INT_MAX) : 0;
    if (place->line)
        place->file = spirv_line_file(&module, line);
    return true;
}
