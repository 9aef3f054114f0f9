/* A kernel reaches a function that calls itself, which OpenCL C does not allow. */
#include "api/opencl/rules/own_rules.h"

enum {
    DEEPEST_PATH = 256
};

struct walk {
    uint32_t program;
    const struct source_facts *facts;
    GPtrArray *path;  /* the functions from the root to the current one */
    GHashTable *seen; /* functions that are on the path, or lead to no cycle */
    int line;         /* of the call that closes the cycle */
};

/* On success, the path's last function is also earlier on it. */
static bool find_cycle(struct walk *walk, const struct source_function *function)
{
    bool is_on_path = g_ptr_array_find(walk->path, function, NULL);
    if (!is_on_path &&
        (walk->path->len == DEEPEST_PATH || !g_hash_table_add(walk->seen, (void *)function)))
        return false;

    g_ptr_array_add(walk->path, (void *)function);
    if (is_on_path)
        return true;

    FOR_EACH (call, function->calls) {
        const struct source_function *callee = facts_callee(walk->facts, call);
        walk->line = call->line;
        if (callee && !callee->is_overloaded && find_cycle(walk, callee))
            return true;
    }

    g_ptr_array_set_size(walk->path, (int)walk->path->len - 1);
    return false;
}

static bool check_from(struct diagnosis_context *context, struct walk *walk,
                       const struct source_function *root)
{
    if (!root || !find_cycle(walk, root))
        return false;

    g_autoptr(GString) calls = g_string_new(NULL);
    for (unsigned i = 0; i < walk->path->len; i++) {
        const struct source_function *function = walk->path->pdata[i];
        g_string_append_printf(calls, "%s%s", i ? " -> " : "", function->name);
    }

    const struct fault *fault = context->fault;
    bool is_sure = facts_are_sure(context, walk->program) || fault->access == ACCESS_STACK_OVERFLOW;
    if (!is_sure && fault->place == PLACE_KERNEL && fault->kind != FAULT_HANG)
        return false;

    const struct source_function *recursive = walk->path->pdata[walk->path->len - 1];
    if (is_about_launch(context))
        cite_line(context, walk->line);
    add_evidence(context, "The fault: %s.", fault_phrase(context));

    return conclude(context, is_sure ? SHOWS_VIOLATION : BLAMES_NOBODY,
                    "The function %s calls itself (%s), and OpenCL C does not allow recursion%s.",
                    recursive->name, calls->str,
                    context->fault->access == ACCESS_STACK_OVERFLOW
                        ? "; here it ends in a stack overflow"
                        : "");
}

bool rule_recursion(struct diagnosis_context *context)
{
    bool is_build = context->call && call_has(context->call, EFFECT_BUILD);
    if (!is_build && !is_about_launch(context))
        return false;

    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint32_t program =
        is_build ? call_value(context->call, MEANS_PROGRAM)->object : context->launch.program;
    struct walk walk = {program, program_facts(context->reader, program), path, seen, 0};
    if (!is_build)
        return check_from(context, &walk, facts_function(walk.facts, context->launch.name));

    /* A build compiles every function. */
    for (size_t i = 0; walk.facts && i < walk.facts->functions.count; i++) {
        g_ptr_array_set_size(path, 0);
        if (check_from(context, &walk, &walk.facts->functions.items[i]))
            return true;
    }
    return false;
}
