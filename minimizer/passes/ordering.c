/* Fewer threads, queues and events. */
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "minimizer/passes/pass.h"

struct trace *use_one_thread(const struct subject *subject)
{
    FOR_EACH (call, subject->trace->calls) {
        if ((*call)->thread == 0 || (*call)->callback)
            continue;
        if (!IS_NEW(subject, 0))
            return NULL;

        struct trace *candidate = trace_copy(subject->trace);
        trace_use_one_thread(candidate);
        return candidate;
    }
    return NULL;
}

static bool makes_queue(const struct call *call)
{
    return call_api(call)->result_kind == OBJECT_QUEUE && call->result.object;
}

/* The first queue that was made in the same context, or 0. */
static uint32_t earlier_queue(const struct subject *subject)
{
    uint32_t context = call_value(subject->call, MEANS_CONTEXT)->object;
    for (size_t i = 0; i < subject->index; i++) {
        const struct call *call = subject->trace->calls.items[i];
        if (makes_queue(call) && call_value(call, MEANS_CONTEXT)->object == context)
            return call->result.object;
    }
    return 0;
}

struct trace *merge_queue(const struct subject *subject)
{
    uint32_t into = makes_queue(subject->call) ? earlier_queue(subject) : 0;
    if (!into || !IS_NEW(subject, subject->call->began))
        return NULL;

    AUTO(trace) moved = trace_copy(subject->trace);
    g_autofree bool *keep = g_new(bool, moved->calls.count);
    for (size_t i = 0; i < moved->calls.count; i++) {
        const struct call *call = moved->calls.items[i];
        keep[i] = i != subject->index;
        if (call_value(call, MEANS_QUEUE)->object == subject->call->result.object &&
            !call_has(call, EFFECT_RETAIN | EFFECT_RELEASE))
            call_edit_value(trace_edit_call(moved, i), MEANS_QUEUE)->object = into;
    }
    return trace_with_calls(moved, keep);
}

static struct trace *without_event(const struct subject *subject)
{
    /* A command that only marks its place in a queue must have its event. */
    bool is_required = api_find_meaning(subject->call->id, MEANS_WAIT_LIST) == API_NONE;
    const struct value *event = call_value(subject->call, MEANS_NEW_EVENT);
    if (event->kind == VALUE_NULL || is_required || !IS_NEW(subject, subject->call->began) ||
        trace_uses(subject->trace, event->object))
        return NULL;

    struct call *call = NULL;
    struct trace *candidate = copy_for_call(subject, &call);
    value_clear(call_edit_value(call, MEANS_NEW_EVENT));
    trace_drop_unused(candidate);
    return candidate;
}

static struct trace *without_waits(const struct halving *halving, size_t begin, size_t end)
{
    const struct subject *subject = halving->subject;
    const struct value *waits = halving->things;
    if (!IS_NEW(subject, subject->call->began, waits->list.items[begin].object, end - begin))
        return NULL;

    struct value left = {0};
    for (size_t i = 0; i < waits->list.count; i++) {
        if (i < begin || i >= end)
            value_append(&left, value_copy(&waits->list.items[i]));
    }

    struct call *call = NULL;
    struct trace *candidate = copy_for_call(subject, &call);
    call_set_wait_list(call, left);
    return candidate;
}

struct trace *drop_events(const struct subject *subject)
{
    if (!call_has(subject->call, EFFECT_ENQUEUE))
        return NULL;

    const struct value *waits = call_value(subject->call, MEANS_WAIT_LIST);
    PROPOSE(
        propose_halves(&(struct halving){subject, waits, without_waits, NULL}, waits->list.count));
    return without_event(subject);
}
