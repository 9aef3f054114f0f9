/* Fewer parameters, each with its arguments: in the source, and in the calls that bind them. */
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "minimizer/passes/pass.h"

/* The parameters to drop, and the constant that takes the place of one that is used. */
struct choice {
    const bool *drops;
    size_t count;
    const char *constant;
};

static bool is_used(const struct unit *unit, const struct node *function,
                    const struct node *parameter)
{
    return unit_count_mentions(unit, parameter->end, function->end, parameter->name) > 0;
}

static void edit_declaration_or_call(struct edit *edit, const struct node *node,
                                     const struct choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        const struct node *item = node->kind == NODE_CALL ? call_nth_argument(node, i)
                                                          : node_nth_child(node, NODE_PARAMETER, i);
        if (item && choice->drops[i])
            edit_remove_item(edit, item);
    }
}

static void edit_source(struct edit *edit, const struct node *function, const struct choice *choice)
{
    const struct unit *unit = edit->unit;
    FOR_EACH_NODE (node, unit) {
        size_t name = node->kind == NODE_CALL ? node->begin : node->name;
        if ((node->kind == NODE_CALL || node->kind == NODE_FUNCTION) &&
            unit_same_token(unit, name, function->name))
            edit_declaration_or_call(edit, node, choice);
    }

    for (size_t i = 0; choice->constant && i < choice->count; i++) {
        const struct node *parameter = node_nth_child(function, NODE_PARAMETER, i);
        for (size_t at = parameter->end; choice->drops[i] && at < function->end; at++) {
            if (unit_mentions(unit, at, parameter->name))
                edit_replace(edit, at, at + 1, choice->constant);
        }
    }
}

/* Buffers that were made only to be those arguments go with them. */
static struct trace *without_idle_buffers(const struct trace *trace, const struct trace *before)
{
    g_autofree bool *keep = g_new(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        keep[i] = !call_makes_memory(call) || trace_uses(trace, call->result.object) ||
                  !trace_uses(before, call->result.object);
    }
    return trace_with_calls(trace, keep);
}

static struct trace *without_setters(const struct subject *subject, struct trace *trace,
                                     const struct choice *choice)
{
    FOR_EACH (object, subject->trace->objects) {
        const struct node *function = NULL;
        if (object->kind != OBJECT_KERNEL ||
            !parsed_trace_find_kernel(subject->parsed, object->id, &function) ||
            function != subject->node)
            continue;

        for (size_t i = choice->count; i-- > 0;) {
            if (choice->drops[i])
                trace_drop_argument(trace, object->id, i);
        }
    }
    return without_idle_buffers(trace, subject->trace);
}

static struct trace *propose_choice(const struct subject *subject, const struct choice *choice)
{
    const struct unit *unit = subject->unit;
    const struct node *function = subject->node;
    uint64_t key =
        KEY(unit_key(unit, function->name, function->name + 1), hash_text(choice->constant));
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->drops[i])
            key = KEY(key, node_key(unit, node_nth_child(function, NODE_PARAMETER, i)));
    }
    if (!IS_NEW(subject, key))
        return NULL;

    SCOPED(edit) edit = {.unit = unit};
    edit_source(&edit, function, choice);
    AUTO(trace) edited = with_edit(subject, &edit);
    return edited ? without_setters(subject, edited, choice) : NULL;
}

static struct trace *propose_one(const struct subject *subject, size_t index, size_t count)
{
    const struct node *parameter = node_nth_child(subject->node, NODE_PARAMETER, index);
    g_autofree bool *drops = g_new0(bool, count);
    drops[index] = true;

    if (!is_used(subject->unit, subject->node, parameter))
        return propose_choice(subject, &(struct choice){drops, count, NULL});
    if (!(parameter->traits & NODE_IS_NUMERIC))
        return NULL;

    PROPOSE(propose_choice(subject, &(struct choice){drops, count, "0"}));
    return propose_choice(subject, &(struct choice){drops, count, "1"});
}

static size_t count_parameters(const struct node *function)
{
    size_t count = 0;
    if (function->kind == NODE_FUNCTION && (function->traits & NODE_IS_DEFINITION)) {
        FOR_EACH_CHILD (parameter, function)
            count += parameter->kind == NODE_PARAMETER;
    }
    return count;
}

static struct trace *propose_unused(const struct subject *subject)
{
    const struct node *function = subject->node;
    size_t count = count_parameters(function);
    g_autofree bool *unused = g_new0(bool, count + 1);
    for (size_t i = 0; i < count; i++)
        unused[i] = !is_used(subject->unit, function, node_nth_child(function, NODE_PARAMETER, i));

    return memchr(unused, true, count)
               ? propose_choice(subject, &(struct choice){unused, count, NULL})
               : NULL;
}

/* A slice leaves many, and every later replay would carry their buffers. */
struct trace *drop_idle_parameters(const struct subject *subject)
{
    return subject->clues->is_bad_access || subject->clues->is_hang || subject->clues->is_assertion
               ? propose_unused(subject)
               : NULL;
}

struct trace *drop_parameters(const struct subject *subject)
{
    size_t count = count_parameters(subject->node);
    if (count == 0)
        return NULL;

    PROPOSE(propose_unused(subject));
    for (size_t i = count; i-- > 0;)
        PROPOSE(propose_one(subject, i, count));
    return NULL;
}
