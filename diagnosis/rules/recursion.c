/* A kernel reaches a function that calls itself, which OpenCL C does not allow. */
#include "diagnosis/rules.h"

enum {
    DEEPEST_PATH = 256
};

struct walk {
    const struct outline *outline;
    GPtrArray *path;  /* the functions from the root to the current one */
    GHashTable *seen; /* functions that are on the path, or lead to no cycle */
    int line;         /* of the call that closes the cycle */
};

/* On success, the path's last function is also earlier on it. */
static bool find_cycle(struct walk *walk, const struct function *function)
{
    bool is_on_path = g_ptr_array_find(walk->path, function, NULL);
    if (!is_on_path &&
        (walk->path->len == DEEPEST_PATH || !g_hash_table_add(walk->seen, (void *)function)))
        return false;

    g_ptr_array_add(walk->path, (void *)function);
    if (is_on_path)
        return true;

    for (size_t at = function->body.first; at < function->body.end; at++) {
        const struct function *callee = outline_callee(walk->outline, at);
        walk->line = walk->outline->tokens.items[at].line;
        if (callee && !callee->is_overloaded && find_cycle(walk, callee))
            return true;
    }

    g_ptr_array_set_size(walk->path, (int)walk->path->len - 1);
    return false;
}

static bool check_from(struct diagnosis_context *context, struct walk *walk,
                       const struct function *root)
{
    if (!root || !find_cycle(walk, root))
        return false;

    g_autoptr(GString) calls = g_string_new(NULL);

    /* A function that overloads a built-in one only seems to call itself. */
    bool is_sure = !strstr(walk->outline->source.text, "overloadable");
    for (unsigned i = 0; i < walk->path->len; i++) {
        const struct function *function = walk->path->pdata[i];
        g_string_append_printf(calls, "%s%s", i ? " -> " : "", function->name);
        is_sure = is_sure && !function->is_conditional;
    }

    const struct fault *fault = context->fault;
    is_sure = is_sure || fault->access == ACCESS_STACK_OVERFLOW;
    if (!is_sure && fault->place == PLACE_KERNEL && fault->kind != FAULT_HANG)
        return false;

    const struct function *recursive = walk->path->pdata[walk->path->len - 1];
    if (walk->outline == &context->outline)
        cite_line(context, walk->line);
    add_evidence(context, "The fault: %s.", fault_phrase(context));

    return conclude(context, is_sure ? VERDICT_VIOLATION : VERDICT_OPEN,
                    "The function %s calls itself (%s), and OpenCL C does not allow recursion%s.",
                    recursive->name, calls->str,
                    context->fault->access == ACCESS_STACK_OVERFLOW
                        ? "; here it ends in a stack overflow"
                        : "");
}

bool rule_recursion(struct diagnosis_context *context)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct walk walk = {&context->outline, path, seen, 0};

    if (is_about_launch(context))
        return check_from(context, &walk, outline_function(walk.outline, context->launch.name));
    if (!context->call || !call_has(context->call, EFFECT_BUILD))
        return false;

    /* A build compiles every function. */
    SCOPED(outline) built =
        outline_of(context->trace, call_value(context->call, MEANS_PROGRAM)->object);
    walk.outline = &built;
    FOR_EACH (function, built.functions) {
        if (function->is_defined && check_from(context, &walk, function))
            return true;
    }
    return false;
}
