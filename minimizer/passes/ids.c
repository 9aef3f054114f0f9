/* Where a range can have no offset, the faulting work-item's ids become numbers in the code. */
#include "core/edit/calls.h"
#include "core/edit/dependence.h"
#include "core/edit/ranges.h"
#include "core/edit/shrinking.h"
#include "minimizer/passes/pass.h"

/* False where the program has no code that can be edited. */
static bool fix_in_program(struct trace *trace, uint32_t program, const struct fixed_ids *ids)
{
    size_t index = trace_maker_index(trace, program);
    if (index == trace->calls.count)
        return false;

    const struct call *maker = trace->calls.items[index];
    SCOPED(source) source = program_source(trace, program);
    g_autofree char *module =
        call_module(maker) ? value_text(call_value(maker, MEANS_BINARY)) : NULL;
    if (!source.text && !module)
        return false;

    g_autofree char *code = call_shrinking(maker)->with_fixed_ids(source.text ?: module, ids);
    if (source.text)
        program_set_source(trace, program, code);
    else
        value_replace(call_edit_value(trace_edit_call(trace, index), MEANS_BINARY),
                      value_string(code));
    return true;
}

static struct trace *propose_ids(const struct subject *subject, const struct fixed_ids *ids)
{
    struct range part = {0};
    bool is_narrower = false;
    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        part.global[i] = part.local[i] = ids->keeps_group ? ids->whole.local[i] : 1;
        is_narrower |= part.global[i] < ids->whole.global[i];
    }
    if (!is_narrower || !IS_NEW(subject, ids->keeps_group, ids->keeps_type))
        return NULL;

    struct call *launch = NULL;
    AUTO(trace) candidate = copy_for_call(subject, &launch);
    uint32_t kernel = call_value(launch, MEANS_KERNEL)->object;
    uint32_t program = model_object(subject->parsed->model, kernel)->parent;
    return launch_set_range(launch, &part) && fix_in_program(candidate, program, ids)
               ? g_steal_pointer(&candidate)
               : NULL;
}

struct trace *fix_ids(const struct subject *subject)
{
    const struct clues *clues = subject->clues;
    struct fixed_ids ids = {.work_item = clues->work_item};
    if (subject->call->began != clues->call_number || !clues->has_work_item ||
        !call_shrinking(subject->call)->with_fixed_ids ||
        !launch_get_range(subject->call, &ids.whole))
        return NULL;

    for (int choice = 0; choice < 4; choice++) {
        ids.keeps_group = choice / 2;
        ids.keeps_type = choice % 2;
        PROPOSE(propose_ids(subject, &ids));
    }
    return NULL;
}

static bool read_number(const struct unit *unit, size_t index, uint64_t *number)
{
    g_autofree char *digits = unit_slice(unit, index, index + 1);
    return g_ascii_string_to_unsigned(digits, 10, 0, INT32_MAX, number, NULL) &&
           (digits[0] != '0' || !digits[1]);
}

/* Those numbers leave sums and products, whose values stay as they are. One that overflows stays.
 */
struct trace *fold_ids(const struct subject *subject)
{
    const struct unit *unit = subject->unit;
    const struct node *node = subject->node;
    uint64_t left = 0;
    uint64_t right = 0;
    if (!api_shrinkings[unit->api]->with_fixed_ids || node->kind != NODE_BINARY ||
        node->end != node->begin + 3 || !read_number(unit, node->begin, &left) ||
        !read_number(unit, node->begin + 2, &right))
        return NULL;

    bool adds = unit_has(unit, node->begin + 1, "+");
    uint64_t value = adds ? left + right : left * right;
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, value);
    return (adds || unit_has(unit, node->begin + 1, "*")) && value <= INT32_MAX
               ? propose_text(subject, node->begin, node->end, text)
               : NULL;
}
