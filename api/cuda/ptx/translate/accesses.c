/* Loads, stores and atomics. One thread runs at a time, so each is atomic as it is. */
#include "api/cuda/ptx/translate/floats.h"
#include "api/cuda/ptx/translate/instructions.h"

static const char *reach(struct translator *translator, size_t index, enum ptx_space space,
                         unsigned size, enum access_kind access)
{
    const struct ptx_operand *address = operand_at(translator, index);
    return text(translator, "reach(t, %s, %u, %s, %u)", address_of(translator, address, space),
                size, origin_of(translator, address), add_site(translator, space, access));
}

/* The thread may be waiting in a loop for another's store. */
static void let_others_run(struct translator *translator)
{
    translator->result.waits = true;
    emit(translator, "SERVICES.yield(t);");
}

/* Declares `at`, and gives the number of elements there. */
static size_t point_at(struct translator *translator, size_t index, enum access_kind access)
{
    const struct ptx_type *type = translator->types[0];
    size_t count = (size_t)1 << (1 + TAKES_ONE_OF(translator, "v2", "v4", "v8"));
    if (TAKES_ONE_OF(translator, "volatile", "relaxed", "acquire") >= 0 || access == KIND_ATOMIC)
        let_others_run(translator);
    takes_hints(translator);

    enum ptx_space space = takes_space(translator);
    emit(translator, "%s *at = %s;", c_type(translator, type),
         reach(translator, index, space, count * ptx_type_size(type), access));
    return count;
}

static const struct ptx_operand *element(struct translator *translator, size_t index, size_t item,
                                         size_t count)
{
    const struct ptx_operand *operand = operand_at(translator, index);
    if (operand->kind == PTX_VECTOR && operand->items.count == count)
        return &operand->items.items[item];
    if (count != 1)
        lack(translator);
    return operand;
}

static void load(struct translator *translator)
{
    const struct ptx_type *type = translator->types[0];
    bool may_be_address = type->bits == 64 && type->class != CLASS_FLOAT;
    size_t count = point_at(translator, 1, KIND_READ);
    for (size_t i = 0; i < count; i++)
        assign(translator, element(translator, 0, i, count), text(translator, "at[%zu]", i),
               may_be_address ? text(translator, "origin_of(t, at[%zu])", i) : NULL);
}

static void store(struct translator *translator)
{
    size_t count = point_at(translator, 0, KIND_WRITE);
    for (size_t i = 0; i < count; i++)
        emit(translator, "at[%zu] = %s;", i,
             value_of(translator, element(translator, 1, i, count), translator->types[0]));
}

/* A GPU's atomic sum of floats of 32 bits flushes small ones. */
static const char *float_sum(struct translator *translator, const struct ptx_type *type)
{
    struct float_mode mode = {"NEAREST", .flushes = type->bits == 32};
    const char *sum = "0";
    takes(translator, "noftz");
    for (int lane = 0; lane < type->lanes; lane++) {
        const char *number =
            text(translator, "(%s)(%s + %s)", type->bits == 32 ? "float" : "double",
                 float_from(translator, "old", type, lane, mode.flushes),
                 float_from(translator, "b", type, lane, mode.flushes));
        sum = text(translator, "%s | %s << %d", sum, float_to(translator, number, type, &mode),
                   16 * lane);
    }
    return sum;
}

static void update(struct translator *translator, bool gives_old)
{
    static const char *const values[] = {
        "old + b",
        "b",
        "old == b ? c : old",
        "old & b",
        "old | b",
        "old ^ b",
        "old < b ? old : b",
        "old > b ? old : b",
        "old >= b ? 0 : old + 1",
        "old == 0 || old > b ? b : old - 1",
    };
    const struct ptx_type *type = translator->types[0];
    int operation = TAKES_ONE_OF(translator, "add", "exch", "cas", "and", "or", "xor", "min", "max",
                                 "inc", "dec");
    if (point_at(translator, gives_old, KIND_ATOMIC) != 1 || operation < 0 ||
        (type->class == CLASS_FLOAT && operation > 0))
        return (void)lack(translator);

    const char *b = input(translator, 1 + gives_old, type);
    emit(translator, "%s old = *at, b = %s, c = %s; *at = %s;", c_type(translator, type), b,
         strchr(values[operation], 'c') ? input(translator, 2 + gives_old, type) : "0",
         type->class == CLASS_FLOAT ? float_sum(translator, type) : values[operation]);
    if (gives_old)
        output(translator, "old", NULL);
}

/* It is done at once, so there is never one to wait for. */
static void copy_ahead(struct translator *translator)
{
    if (!takes(translator, "async"))
        return (void)lack(translator);
    if (TAKES_ONE_OF(translator, "commit_group", "wait_group", "wait_all") >= 0)
        return;

    unsigned size = operand_at(translator, 2)->number;
    const struct ptx_variable *fourth = translator->statement->operands.count > 3
                                            ? variable_named(translator, operand_at(translator, 3))
                                            : NULL;
    enum ptx_space to = takes_space(translator);
    enum ptx_space from = takes_space(translator);
    if (to != PTX_SHARED || from != PTX_GLOBAL || size == 0 || size > 16 ||
        (fourth && fourth->size != sizeof(uint32_t)))
        return (void)lack(translator);

    takes_hints(translator);
    emit(translator, "u32 count = %s; u8 *to = %s; for (u32 i = 0; i < %u; i++) to[i] = 0;",
         input_as(translator, translator->statement->operands.count > 3 ? 3 : 2, "u32"),
         reach(translator, 0, PTX_SHARED, size, KIND_WRITE), size);
    emit(translator,
         "for (u32 i = 0; i < count && i < %u; i++) to[i] = *(u8 *)reach(t, %s + i, 1, %s, %u);",
         size, address_of(translator, operand_at(translator, 1), PTX_GLOBAL),
         origin_of(translator, operand_at(translator, 1)),
         add_site(translator, PTX_GLOBAL, KIND_READ));
}

bool translate_access(struct translator *translator, const char *opcode)
{
    static const char *const idle[] = {"membar",    "fence",          "prefetch",
                                       "prefetchu", "griddepcontrol", NULL};
    bool has_type = translator->types[0] != NULL;
    if (has_type && (strcmp(opcode, "ld") == 0 || strcmp(opcode, "ldu") == 0))
        load(translator);
    else if (has_type && strcmp(opcode, "st") == 0)
        store(translator);
    else if (has_type && (strcmp(opcode, "atom") == 0 || strcmp(opcode, "red") == 0))
        update(translator, opcode[0] == 'a');
    else if (strcmp(opcode, "cp") == 0)
        copy_ahead(translator);
    else if (strcmp(opcode, "nanosleep") == 0)
        let_others_run(translator);
    else if (g_strv_contains(idle, opcode) || strcmp(opcode, "createpolicy") == 0)
        memset(translator->modifiers, 0, sizeof translator->modifiers);
    else
        return false;
    return true;
}
