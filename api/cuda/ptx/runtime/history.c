#include "api/cuda/ptx/runtime/history.h"

enum {
    MOST_STEPS = 1 << 20 /* after which the earlier ones are forgotten */
};

static LIST_OF(struct history_step) steps;
static GHashTable *registers; /* steps by register_key() */
static GHashTable *stores;    /* the steps of the stored values, by their addresses */
static uint64_t last_address;
static uint32_t last_guard;
static bool has_written;

void history_begin(void)
{
    g_clear_pointer(&registers, g_hash_table_unref);
    g_clear_pointer(&stores, g_hash_table_unref);
    registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    stores = g_hash_table_new(NULL, NULL);
    last_guard = 0;
    has_written = false;

    g_free(TAKE(steps).items);
    list_add(&steps);
}

const struct history_step *history_step(uint32_t number)
{
    return &steps.items[number];
}

uint32_t history_last_step(void)
{
    return steps.count - 1;
}

bool history_has_written(void)
{
    return has_written;
}

static char *register_key(const struct ptx_function *function, const char *name)
{
    return g_strdup_printf("%p %s", (const void *)function, name ?: "");
}

uint32_t history_of_register(const struct ptx_function *function, const char *name)
{
    g_autofree char *key = register_key(function, name);
    return GPOINTER_TO_UINT(g_hash_table_lookup(registers, key));
}

uint32_t history_of_branch(void)
{
    return last_guard;
}

bool step_is_any(const struct history_step *step, const char *const *starts)
{
    while (*starts && !g_str_has_prefix(step->statement->name, *starts))
        starts++;
    return *starts != NULL;
}

static const struct ptx_type *last_type(const struct ptx_statement *statement)
{
    const char *dot = strrchr(statement->name, '.');
    return dot ? ptx_type_named(dot + 1) : NULL;
}

const struct ptx_type *step_type(const struct history_step *step)
{
    return last_type(step->statement);
}

int64_t sign_extended(uint64_t value, const struct ptx_type *type)
{
    int unused = type && type->bits < 64 ? 64 - type->bits : 0;
    return (int64_t)(value << unused) >> unused;
}

/* ---- Inputs */

static struct step_input input_from(uint32_t number)
{
    return (struct step_input){number, steps.items[number].value, steps.items[number].exact};
}

static struct step_input input_of(const struct ptx_site *site, const struct ptx_operand *operand)
{
    uint32_t number = operand->name ? history_of_register(site->function, operand->name) : 0;
    if (number)
        return input_from(number);
    return (struct step_input){0, operand->number, (int64_t)operand->number};
}

static size_t count_items(const struct ptx_operand *operand)
{
    return operand->kind == PTX_VECTOR ? operand->items.count : 1;
}

static const struct ptx_operand *item_of(const struct ptx_operand *operand, size_t index)
{
    return operand->kind == PTX_VECTOR ? &operand->items.items[index] : operand;
}

void history_note_access(const struct thread_of_block *thread, uint64_t address, unsigned site)
{
    const struct ptx_site *known = site_of(thread, site);
    const struct ptx_statement *statement = known->statement;
    const struct ptx_type *type = last_type(statement);
    last_address = address;
    has_written |= known->access != KIND_READ;
    if (!type || !g_str_has_prefix(statement->name, "st.") || statement->operands.count < 2)
        return;

    const struct ptx_operand *values = &statement->operands.items[1];
    for (size_t i = 0; i < count_items(values); i++)
        g_hash_table_insert(stores, GSIZE_TO_POINTER(address + i * ptx_type_size(type)),
                            GUINT_TO_POINTER(input_of(known, item_of(values, i)).step));
}

/* What the thread has stored itself, as on its stack, is only passed on. */
static void read_load(const struct ptx_site *site, struct history_step *step)
{
    const struct ptx_operand *targets = &site->statement->operands.items[0];
    uint64_t address = last_address;
    for (size_t i = 0;
         i < count_items(targets) && g_strcmp0(item_of(targets, i)->name, site->written) != 0; i++)
        address += ptx_type_size(step_type(step));

    uint32_t stored = GPOINTER_TO_UINT(g_hash_table_lookup(stores, GSIZE_TO_POINTER(address)));
    step->is_copy = stored && sign_extended(steps.items[stored].value, step_type(step)) ==
                                  sign_extended(step->value, step_type(step));
    if (step->is_copy)
        step->inputs[0] = input_from(stored);
    else
        step->address = address;
}

static void read_operands(const struct ptx_site *site, struct history_step *step)
{
    const struct ptx_statement *statement = site->statement;
    for (size_t i = 0; i < MOST_INPUTS && i + 1 < statement->operands.count; i++)
        step->inputs[i] = input_of(site, &statement->operands.items[i + 1]);

    if (STEP_IS(step, "selp.") && !step->inputs[2].value)
        step->inputs[0] = step->inputs[1];
    step->is_copy = step->inputs[0].step && STEP_IS(step, "mov.", "selp.", "cvta.") &&
                    statement->operands.items[0].kind == PTX_NAME;
    if (step->is_copy)
        step->inputs[1] = step->inputs[2] = (struct step_input){0};
}

/* ---- Exact values */

/* False for an instruction that is no plain arithmetic. */
static bool compute_exactly(const struct history_step *step, uint64_t *exact)
{
    uint64_t a = step->inputs[0].exact;
    uint64_t b = step->inputs[1].exact;
    uint64_t c = step->inputs[2].exact;
    bool is_sum = STEP_IS(step, "add.") ||
                  (STEP_IS(step, "or.") && !(step->inputs[0].value & step->inputs[1].value));
    if (is_sum)
        *exact = a + b;
    else if (STEP_IS(step, "sub."))
        *exact = a - b;
    else if (STEP_IS(step, "mul.lo", "mul.wide", "mad.lo", "mad.wide"))
        *exact = a * b + c;
    else if (STEP_IS(step, "shl.") && b < 32)
        *exact = a << b;
    else if (STEP_IS(step, "cvt.s64", "cvt.u64", "cvt.s32.s64", "cvt.u32.u64"))
        *exact = a;
    else
        return false;
    return true;
}

static int64_t exact_value(const struct history_step *step)
{
    const struct ptx_type *type = step_type(step);
    uint64_t exact = 0;
    if (step->is_copy)
        return STEP_IS(step, "cvta.")
                   ? (int64_t)(step->inputs[0].exact + step->value - step->inputs[0].value)
                   : step->inputs[0].exact;

    bool is_integer = type && type->class != CLASS_FLOAT && type->bits >= 32;
    bool has_inputs = step->inputs[0].step || step->inputs[1].step;
    if (is_integer && has_inputs && compute_exactly(step, &exact))
        return (int64_t)exact;

    bool is_narrow = step->value <= UINT32_MAX && (is_integer ? type->bits == 32 : true);
    return is_narrow ? (int32_t)step->value : (int64_t)step->value;
}

void history_note(struct thread_of_block *thread, uint64_t value, unsigned site)
{
    const struct ptx_site *known = site_of(thread, site);
    if (!known->written) {
        last_guard = history_of_register(known->function, known->statement->guard.name);
        return;
    }
    if (steps.count == MOST_STEPS)
        history_begin();

    struct history_step step = {known->statement, value, .is_copy = false};
    if (step_type(&step) && STEP_IS(&step, "ld.", "ldu.", "atom."))
        read_load(known, &step);
    else
        read_operands(known, &step);
    step.exact = exact_value(&step);

    g_hash_table_insert(registers, register_key(known->function, known->written),
                        GSIZE_TO_POINTER(steps.count));
    *list_add(&steps) = step;
}
