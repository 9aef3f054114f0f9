#include "api/cuda/ptx/runtime/repetition.h"

#include "api/cuda/ptx/runtime/history.h"

/* ---- The instructions that steer: those that give predicates, and all that they draw on */

struct steering {
    GHashTable *instructions;
    GHashTable *names; /* that these mention */
};

static void add_names(GHashTable *names, const struct ptx_operand *operand)
{
    if (operand->name)
        g_hash_table_add(names, (void *)operand->name);
    FOR_EACH (item, operand->items)
        add_names(names, item);
}

static bool mentions_any(const struct ptx_operand *operand, GHashTable *names)
{
    FOR_EACH (item, operand->items) {
        if (mentions_any(item, names))
            return true;
    }
    return operand->name && g_hash_table_contains(names, operand->name);
}

static bool gives_predicate(const struct history_step *step)
{
    return STEP_IS(step, "setp.", "testp.") || strstr(step->statement->name, ".pred");
}

static bool add_instructions(const struct steering *steering)
{
    bool has_grown = false;
    for (uint32_t number = 1; number <= history_last_step(); number++) {
        const struct history_step *step = history_step(number);
        const struct ptx_statement *statement = step->statement;
        if (g_hash_table_contains(steering->instructions, statement) ||
            !(gives_predicate(step) || mentions_any(statement->operands.items, steering->names)))
            continue;

        has_grown = g_hash_table_add(steering->instructions, (void *)statement);
        FOR_EACH (operand, statement->operands)
            add_names(steering->names, operand);
    }
    return has_grown;
}

static GPtrArray *steering_steps(void)
{
    g_autoptr(GHashTable) instructions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    while (add_instructions(&(struct steering){instructions, names}))
        continue;

    GPtrArray *steps = g_ptr_array_new();
    for (uint32_t number = 1; number <= history_last_step(); number++) {
        if (g_hash_table_contains(instructions, history_step(number)->statement))
            g_ptr_array_add(steps, (void *)history_step(number));
    }
    return steps;
}

/* ---- Their values */

static bool are_alike(const struct history_step *a, const struct history_step *b)
{
    return a->statement == b->statement && a->value == b->value;
}

/* A sequence has a period of p where all but p of it both starts and ends it. */
static bool has_two_periods(const GPtrArray *steps)
{
    g_autofree guint *overlaps = g_new0(guint, steps->len + 1);
    for (guint i = 1, overlap = 0; i < steps->len; i++) {
        while (overlap && !are_alike(steps->pdata[i], steps->pdata[overlap]))
            overlap = overlaps[overlap];
        overlap += are_alike(steps->pdata[i], steps->pdata[overlap]);
        overlaps[i + 1] = overlap;
    }
    return 2 * overlaps[steps->len] >= steps->len;
}

static const char *first_input(const struct history_step *step)
{
    const struct ptx_statement *statement = step->statement;
    return statement->operands.count > 1 ? statement->operands.items[1].name ?: "" : "";
}

static bool reads_argument(const struct history_step *step, const struct ptx_function *kernel)
{
    FOR_EACH (parameter, kernel->parameters) {
        if (strcmp(parameter->name, first_input(step)) == 0)
            return true;
    }
    return false;
}

/* A clock and a carry are no registers whose values are seen. */
static bool may_change(const struct history_step *step, const struct ptx_function *kernel,
                       bool is_alone_and_reads)
{
    const char *input = first_input(step);
    if (g_str_has_prefix(input, "%clock") || g_str_has_prefix(input, "%globaltimer") ||
        STEP_IS(step, "addc.", "subc.", "madc."))
        return true;
    if (STEP_IS(step, "ld.param"))
        return !reads_argument(step, kernel);
    return !is_alone_and_reads &&
           STEP_IS(step, "ld", "atom.", "shfl.", "vote.", "match.", "redux.", "bar", "activemask");
}

enum repetition find_repetition(const struct ptx_function *kernel, bool have_others_run)
{
    g_autoptr(GPtrArray) steps = steering_steps();
    if (!has_two_periods(steps))
        return REPEATS_NOT;

    for (guint i = 0; i < steps->len; i++) {
        if (may_change(steps->pdata[i], kernel, !have_others_run && !history_has_written()))
            return REPEATS_SO_FAR;
    }
    return REPEATS_FOREVER;
}
