/* A launch needs more local memory than the device has, or more private memory than the stack. */
#include "diagnosis/rules/rules.h"
#include "diagnosis/runs/trials.h"

enum {
    SMALL_STACK = 1 << 20,
    USUAL_STACK = 8 << 20,
    LARGEST_STACK = 1 << 30,
};

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

static uint64_t add_up_local_arguments(struct diagnosis_context *context, struct string_list *parts)
{
    const struct launch *launch = &context->launch;
    uint64_t total = 0;

    for (size_t i = 0; i < launch->arguments.count; i++) {
        const struct launch_argument *argument = &launch->arguments.items[i];
        const struct source_type *type = bound_type(context, argument);

        /* Where the type is not known, a null value of a handle's size may be a null buffer. */
        bool is_local =
            type->written ? type->space == SPACE_LOCAL : argument->size != sizeof(void *);
        if (!argument->is_set || argument->value->kind != VALUE_NULL || !is_local)
            continue;

        total = add_saturating(total, argument->size);
        string_list_add(parts, "%s", argument_phrase(context, launch, i));
    }
    return total;
}

static uint64_t add_up_arrays(struct diagnosis_context *context, enum address_space space,
                              struct string_list *parts)
{
    const struct launch *launch = &context->launch;
    g_autoptr(GPtrArray) functions =
        facts_reachable(program_facts(context->reader, launch->program), launch->name);

    uint64_t total = 0;
    for (unsigned i = 0; i < functions->len; i++) {
        const struct source_function *function = functions->pdata[i];
        FOR_EACH (array, function->arrays) {
            if (array->space != space)
                continue;

            total = add_saturating(total, array->size);
            string_list_add(parts, "the array `%s` at %s", array->name,
                            line_phrase(context, array->line));
        }
    }
    return total;
}

bool rule_local_memory(struct diagnosis_context *context)
{
    uint64_t limit = context->report->device.local_memory_size;
    if (!is_about_launch(context) || limit == 0)
        return false;

    SCOPED(string_list) parts = {0};
    uint64_t total = add_up_local_arguments(context, &parts);
    if (total <= limit)
        total = add_saturating(total, add_up_arrays(context, SPACE_LOCAL, &parts));
    if (total <= limit)
        return false;

    cite_call(context, "The launch:", context->call);
    if (context->call->status == 0)
        add_evidence(context, "The driver should have returned %s; it gave %s.",
                     context_rules(context)->resource_error, fault_phrase(context));

    return conclude(context, SHOWS_VIOLATION,
                    "Kernel %s asks for %s of local memory, for %s, over the device's limit of %s.",
                    context->launch.name, size_phrase(context, total),
                    keep(context, string_list_in_prose(&parts)), size_phrase(context, limit));
}

static uint64_t group_size(const struct launch *launch)
{
    uint64_t size = 1;
    for (int i = 0; i < launch->dimensions; i++)
        size *= launch->local[i];
    return size;
}

/* A frame larger than the stack may jump its guard page, and then looks like any bad access. */
static bool is_cured_by_larger_stack(struct diagnosis_context *context, uint64_t need)
{
    if (need < SMALL_STACK || need > LARGEST_STACK)
        return false;

    struct replay_options options = replay_options_for(context->report);
    options.stack_limit = 2 * need + USUAL_STACK;
    if (replay_changed(context, NULL, &options, "with a larger stack") != OUTCOME_PASSED)
        return false;

    add_evidence(context, "With a stack of %s, the fault goes away.",
                 size_phrase(context, options.stack_limit));
    return true;
}

/* OpenCL sets no limit on private memory, and has no way to ask for one: nobody is blamed. */
bool rule_stack_overflow(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->kind != FAULT_SIGNAL || fault->place != PLACE_KERNEL)
        return false;

    SCOPED(string_list) parts = {0};
    uint64_t each = is_about_launch(context) ? add_up_arrays(context, SPACE_PRIVATE, &parts) : 0;
    uint64_t items = group_size(&context->launch);
    uint64_t limit = context->report->host.stack_limit;
    if (fault->access != ACCESS_STACK_OVERFLOW &&
        !is_cured_by_larger_stack(context,
                                  each * (items ?: context->report->device.max_work_group_size)))
        return false;

    const char *need = "its private memory";
    if (each && items)
        need = phrase(context,
                      "its private memory, %s for each of a group's %" PRIu64
                      " work-items and %s in all,",
                      size_phrase(context, each), items, size_phrase(context, each * items));
    else if (each)
        need = phrase(context, "its private memory, %s for each work-item of a group,",
                      size_phrase(context, each));

    if (each)
        add_evidence(context, "The private memory is that of %s.",
                     keep(context, string_list_in_prose(&parts)));

    bool is_limited = limit > 0 && limit != UINT64_MAX;
    return conclude(context, BLAMES_NOBODY,
                    "Kernel %s dies of a stack overflow: %s does not fit the driver thread's "
                    "stack%s%s; use smaller work-groups or arrays, or raise `ulimit -s`.",
                    fault->kernel ?: "?", need, is_limited ? " of " : "",
                    is_limited ? size_phrase(context, limit) : "");
}
