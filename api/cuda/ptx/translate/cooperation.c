/* What the threads of a block or of a warp do together. */
#include "api/cuda/ptx/translate/instructions.h"

static unsigned waiting_site(struct translator *translator)
{
    translator->result.waits = true;
    TAKES_ONE_OF(translator, "sync");
    TAKES_ONE_OF(translator, "aligned");
    return add_site(translator, PTX_SHARED, KIND_READ);
}

static const char *last_input(struct translator *translator, const char *type)
{
    return input_as(translator, MAX(translator->statement->operands.count, 1) - 1, type);
}

static void reduce_at_barrier(struct translator *translator, unsigned site)
{
    static const char *const results[] = {"votes", "votes == count", "votes > 0"};
    int reduction = TAKES_ONE_OF(translator, "popc", "and", "or");
    emit(translator,
         "unsigned count = %s, votes = SERVICES.barrier(t, %s, &count, %s, BARRIER_WAIT, %u);",
         translator->statement->operands.count > 3 ? input_as(translator, 2, "u32") : "0",
         input_as(translator, 1, "u32"), last_input(translator, "pred"), site);
    output(translator, reduction < 0 ? lack(translator) : results[reduction], NULL);
}

static void barrier(struct translator *translator)
{
    unsigned site = waiting_site(translator);
    takes(translator, "cta");
    if (takes(translator, "warp"))
        emit(translator, "SERVICES.exchange(t, %s, 0, %u);", input_as(translator, 0, "u32"), site);
    else if (takes(translator, "red"))
        reduce_at_barrier(translator, site);
    else
        emit(translator, "unsigned count = %s; SERVICES.barrier(t, %s, &count, 0, %s, %u);",
             translator->statement->operands.count > 1 ? input_as(translator, 1, "u32") : "0",
             input_as(translator, 0, "u32"),
             takes(translator, "arrive") ? "BARRIER_ARRIVE" : "BARRIER_WAIT", site);
}

/* To "d", or to "d|p". */
static void output_pair(struct translator *translator, const char *value, const char *predicate)
{
    const struct ptx_operand *to = operand_at(translator, 0);
    assign(translator, to->kind == PTX_PAIR ? &to->items.items[0] : to, value, NULL);
    if (to->kind == PTX_PAIR)
        assign(translator, &to->items.items[1], predicate, NULL);
}

static void shuffle(struct translator *translator)
{
    int mode = TAKES_ONE_OF(translator, "up", "down", "bfly", "idx");
    emit(translator, "u64 got = shuffle(t, %d, %s, %s, %s, %s, %u);", mode,
         input_as(translator, 1, "b32"), input_as(translator, 2, "b32"),
         input_as(translator, 3, "b32"),
         mode < 0 ? lack(translator) : input_as(translator, 4, "b32"), waiting_site(translator));
    output_pair(translator, "(u32)got", "got >> 32");
}

static void vote(struct translator *translator)
{
    static const char *const results[] = {"found", "found == present", "found != 0",
                                          "found == 0 || found == present"};
    int mode = TAKES_ONE_OF(translator, "ballot", "all", "any", "uni");
    emit(translator, "u32 present, found = lanes_with(t, %s, 1, %s, &present, %u);",
         input_as(translator, 1, "pred"), input_as(translator, 2, "b32"), waiting_site(translator));
    output(translator, mode < 0 ? lack(translator) : results[mode], NULL);
}

static void match(struct translator *translator, const struct ptx_type *type)
{
    bool wants_all = TAKES_ONE_OF(translator, "any", "all") == 1;
    emit(translator,
         "u64 own = %s; u32 present, found = lanes_with(t, own, own, %s, &present, %u);",
         input(translator, 1, type), input_as(translator, 2, "b32"), waiting_site(translator));
    output_pair(translator, wants_all ? "found == present ? found : 0" : "found",
                "found == present");
}

static void reduce_in_warp(struct translator *translator, const struct ptx_type *type)
{
    static const char *const values[] = {"a + b", "a < b ? a : b", "a > b ? a : b",
                                         "a & b", "a | b",         "a ^ b"};
    int operation = TAKES_ONE_OF(translator, "add", "min", "max", "and", "or", "xor");
    emit(translator, "%s a = %s, b; u32 others = SERVICES.exchange(t, %s, a, %u) & ~(1u << LANE);",
         c_type(translator, type), input(translator, 1, type), input_as(translator, 2, "b32"),
         waiting_site(translator));
    emit(translator,
         "for (; others; others &= others - 1) {b = t->exchanged[__builtin_ctz(others)]; a = %s;}",
         operation < 0 || type->class == CLASS_FLOAT ? lack(translator) : values[operation]);
    output(translator, "a", NULL);
}

/* No lane goes on before all have moved their elements. */
static void move_matrices(struct translator *translator, bool loads)
{
    const struct ptx_operand *registers = operand_at(translator, !loads);
    bool is_transposed = takes(translator, "trans");
    enum ptx_space space = takes_space(translator);
    unsigned site = waiting_site(translator);
    translator->result.sites.items[site].access = loads ? KIND_READ : KIND_WRITE;
    if (!takes(translator, "m8n8") || TAKES_ONE_OF(translator, "x1", "x2", "x4") < 0 ||
        registers->items.count > 4)
        return (void)lack(translator);

    emit(translator, "SERVICES.exchange(t, -1, %s, %u);",
         address_of(translator, operand_at(translator, loads), space), site);
    for (size_t i = 0; i < registers->items.count; i++) {
        const struct ptx_operand *own = &registers->items.items[i];
        const char *low =
            text(translator, "*matrix_element(t, %zu, 0, %d, %u)", i, is_transposed, site);
        const char *high =
            text(translator, "*matrix_element(t, %zu, 1, %d, %u)", i, is_transposed, site);
        if (loads)
            assign(translator, own, text(translator, "%s | (u32)%s << 16", low, high), NULL);
        else
            emit(translator, "{u32 both = %s; %s = both; %s = both >> 16;}",
                 value_of(translator, own, ptx_type_named("b32")), low, high);
    }
    emit(translator, "SERVICES.exchange(t, -1, 0, %u);", site);
}

bool translate_cooperation(struct translator *translator, const char *opcode)
{
    const struct ptx_type *type = translator->types[0];
    if (strcmp(opcode, "bar") == 0 || strcmp(opcode, "barrier") == 0)
        barrier(translator);
    else if (strcmp(opcode, "shfl") == 0)
        shuffle(translator);
    else if (strcmp(opcode, "vote") == 0)
        vote(translator);
    else if (type && strcmp(opcode, "match") == 0)
        match(translator, type);
    else if (type && strcmp(opcode, "redux") == 0)
        reduce_in_warp(translator, type);
    else if (strcmp(opcode, "activemask") == 0)
        output(translator,
               text(translator, "SERVICES.active_lanes(t, %u)", waiting_site(translator)), NULL);
    else if (type && type->bits == 16 &&
             (strcmp(opcode, "ldmatrix") == 0 || strcmp(opcode, "stmatrix") == 0))
        move_matrices(translator, opcode[0] == 'l');
    else
        return false;
    return true;
}
