#include "api/cuda/ptx/runtime/explanation.h"

#include <inttypes.h>

#include "api/cuda/ptx/runtime/allocations.h"
#include "api/cuda/ptx/runtime/history.h"
#include "api/cuda/ptx/runtime/telling.h"

enum {
    MOST_COMPARISONS = 3
};

typedef bool input_filter(const struct history_step *step, int input);

/* By their numbers: the steps that `last` was made from, through the inputs that pass. */
static bool *find_sources(uint32_t last, input_filter *passes)
{
    bool *is_source = g_new0(bool, last + 1);
    is_source[last] = true;
    for (uint32_t number = last; number > 0; number--) {
        const struct history_step *step = history_step(number);
        for (int i = 0; is_source[number] && i < MOST_INPUTS; i++)
            is_source[step->inputs[i].step] |= passes(step, i);
    }
    return is_source;
}

/* ---- The pointer */

static bool may_carry_pointer(const struct history_step *step, int input)
{
    if (STEP_IS(step, "mad."))
        return input == 2;
    return step->is_copy || STEP_IS(step, "add.", "or.", "and.") ||
           (input == 0 && STEP_IS(step, "sub."));
}

/* An offset may be added too. The pointer is the one in an allocation, or else the larger. */
static int64_t likeness_to_pointer(uint64_t value)
{
    const struct allocation *near = allocation_near(value);
    return near && value - near->region.start <= near->size ? INT64_MAX : (int64_t)value;
}

static const struct history_step *find_pointer(uint32_t last)
{
    g_autofree bool *is_source = find_sources(last, may_carry_pointer);
    const struct history_step *best = NULL;
    for (uint32_t number = 1; number <= last; number++) {
        const struct history_step *step = history_step(number);
        if (is_source[number] && step->address && step_type(step)->bits == 64 &&
            (!best || likeness_to_pointer(step->value) > likeness_to_pointer(best->value)))
            best = step;
    }
    return best;
}

static void append_pointer(GString *text, const struct running_launch *launch,
                           const struct history_step *load)
{
    g_string_append_printf(text, INDENT "The pointer 0x%" PRIx64 " was read from ", load->value);
    for (size_t i = 0; i < launch->kernel->parameters.count; i++) {
        uint64_t offset = load->address - (uint64_t)launch->parameters[i];
        if (offset < launch->kernel->parameters.items[i].size)
            return g_string_append_printf(text, "byte %" PRIu64 " of parameter %zu\n", offset, i);
    }
    g_string_append_printf(text, "0x%" PRIx64 "\n", load->address);
}

/* ---- An overflow */

static bool carries_exact_value(const struct history_step *step, G_GNUC_UNUSED int input)
{
    return step->is_copy || STEP_IS(step, "add.", "or.", "sub.", "mul.", "mad.", "shl.", "cvt.");
}

static bool gives_32_bits(const struct history_step *step)
{
    if (STEP_IS(step, "cvt."))
        return STEP_IS(step, "cvt.s32", "cvt.u32");
    return !step->is_copy && step_type(step) && step_type(step)->bits == 32 &&
           !STEP_IS(step, "mul.wide", "mad.wide");
}

/* The first whose exact value lies above `most`, or below every int; else NULL. */
static const struct history_step *find_overflow(uint32_t last, int64_t most)
{
    g_autofree bool *is_source = find_sources(last, carries_exact_value);
    for (uint32_t number = 1; number <= last; number++) {
        const struct history_step *step = history_step(number);
        if (is_source[number] && gives_32_bits(step) &&
            (step->exact > most || step->exact < INT32_MIN))
            return step;
    }
    return NULL;
}

/* PTX does not say which sums are unsigned, so one that no type holds goes first. */
static void append_overflow(GString *text, uint32_t last, uint64_t exact_offset)
{
    const struct history_step *step =
        find_overflow(last, UINT32_MAX) ?: find_overflow(last, INT32_MAX);
    if (step)
        g_string_append_printf(text,
                               INDENT "At line %d, %" PRId64 " has overflowed 32 bits"
                                      "; with 64 the offset is %" PRId64 "\n",
                               step->statement->place.line, step->exact, (int64_t)exact_offset);
}

static uint32_t find_address(const struct ptx_site *site)
{
    uint32_t found = 0;
    FOR_EACH (operand, site->statement->operands) {
        /* A copy has two, and that of shared memory comes first. */
        if (operand->kind == PTX_ADDRESS && (!found || site->space != PTX_SHARED))
            found = history_of_register(site->function, operand->name);
    }
    return found;
}

char *explain_access(const struct thread_of_block *thread, unsigned site, uint64_t address,
                     const struct region *origin)
{
    GString *text = g_string_new(NULL);
    uint32_t last = thread->is_followed ? find_address(site_of(thread, site)) : 0;
    const struct history_step *pointer = last ? find_pointer(last) : NULL;
    if (pointer)
        append_pointer(text, launch_of(thread), pointer);

    uint64_t exact = last ? address + history_step(last)->exact - history_step(last)->value : 0;
    if (pointer && exact != address &&
        (origin ? exact - origin->start < origin->size : allocation_at(exact) != NULL))
        append_overflow(text, last, exact - pointer->value);
    return g_string_free(text, FALSE);
}

/* ---- A branch */

/* Of `a || b`, only the true side is why it is true; of `a && b`, the false side why it is false.
 */
static bool decides(const struct history_step *step, int input)
{
    if (STEP_IS(step, "or.pred", "and.pred"))
        return step->inputs[input].value == step->value;
    if (STEP_IS(step, "setp."))
        return input == 2;
    return step->is_copy || STEP_IS(step, "not.pred", "xor.pred");
}

static void append_operand(GString *text, const struct history_step *step, int input)
{
    const struct ptx_type *type = step_type(step);
    union {
        uint64_t bits;
        float single;
        double wide;
    } as = {step->inputs[input].value};

    if (type->class == CLASS_FLOAT)
        g_string_append_printf(text, "%g", type->bits == 32 ? as.single : as.wide);
    else
        g_string_append_printf(text, "%" PRId64, sign_extended(as.bits, type));
}

static bool compares_numbers(const struct history_step *step)
{
    return STEP_IS(step, "setp.") && step_type(step) && step_type(step)->bits >= 32;
}

char *explain_branch(const struct thread_of_block *thread)
{
    GString *text = g_string_new(NULL);
    uint32_t last = thread->is_followed ? history_of_branch() : 0;
    g_autofree bool *is_source = find_sources(last, decides);
    for (uint32_t number = 1, count = 0; number <= last && count < MOST_COMPARISONS; number++) {
        const struct history_step *step = history_step(number);
        if (!is_source[number] || !compares_numbers(step))
            continue;

        count++;
        /* A constant may be the compiler's own, as in `x > -1` for `x >= 0`. */
        bool has_two = step->inputs[0].step && step->inputs[1].step;
        g_string_append_printf(text, INDENT "It %s ", has_two ? "compares" : "tests the value");
        append_operand(text, step, !step->inputs[0].step);
        if (has_two) {
            g_string_append(text, " with ");
            append_operand(text, step, 1);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}
