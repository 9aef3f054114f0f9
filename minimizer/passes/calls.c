/* Fewer and plainer calls. */
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "core/edit/operations.h"
#include "minimizer/passes/pass.h"

static const struct call *faulting_call(const struct subject *subject)
{
    return trace_call(subject->trace, subject->clues->call_number);
}

static bool works_after_returning(const struct call *call)
{
    return call_has(call, EFFECT_ENQUEUE) && !call_blocks(call);
}

static struct trace *ending_at_fault(const struct subject *subject, const bool *keep)
{
    const struct call *fault = faulting_call(subject);
    AUTO(trace) candidate = trace_with_calls(subject->trace, keep);
    if (!trace_call(candidate, fault->began))
        return NULL;

    if (works_after_returning(fault))
        trace_add_finish(candidate, fault);

    return candidate->calls.count < subject->trace->calls.count ? g_steal_pointer(&candidate)
                                                                : NULL;
}

struct trace *keep_needed_calls(const struct subject *subject)
{
    if (!faulting_call(subject) || !IS_NEW(subject, 0))
        return NULL;

    g_autofree bool *needed = trace_needed_calls(subject->trace, subject->clues->call_number);
    return ending_at_fault(subject, needed);
}

struct trace *cut_tail(const struct subject *subject)
{
    if (!faulting_call(subject) || !IS_NEW(subject, 0))
        return NULL;

    g_autofree bool *keep = g_new(bool, subject->trace->calls.count);
    for (size_t i = 0; i < subject->trace->calls.count; i++)
        keep[i] = subject->trace->calls.items[i]->began <= subject->clues->call_number;
    return ending_at_fault(subject, keep);
}

/* ---- Runs of calls, by their numbers, which outlast the calls around them */

/* A replay waits for all work at its end. A program does not, so its last wait must stay. */
static void keep_last_wait(const struct subject *subject, bool *kept)
{
    const struct call *fault = faulting_call(subject);
    if (fault && !works_after_returning(fault))
        return;

    for (size_t i = subject->trace->calls.count; i-- > 0;) {
        const struct call *call = subject->trace->calls.items[i];
        if (call->began <= subject->clues->call_number || call->id == CALL_hostExit)
            return;
        if (call_blocks(call)) {
            kept[i] = true;
            return;
        }
    }
}

static bool has_no_spare_call(const struct halving *halving, size_t begin, size_t end)
{
    const struct trace *trace = halving->subject->trace;
    const bool *needed = halving->things;
    for (size_t i = trace_call_index(trace, begin); i < trace_call_index(trace, end); i++) {
        if (!needed[i])
            return false;
    }
    return true;
}

static struct trace *without_calls(const struct halving *halving, size_t begin, size_t end)
{
    if (!IS_NEW(halving->subject, begin, g_bit_storage(end - begin - 1), end - begin == 1))
        return NULL;

    const struct trace *trace = halving->subject->trace;
    const bool *needed = halving->things;
    g_autofree bool *keep = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++) {
        uint64_t number = trace->calls.items[i]->began;
        keep[i] = needed[i] || number < begin || number >= end;
    }
    return trace_with_calls(trace, keep);
}

struct trace *drop_calls(const struct subject *subject)
{
    const struct trace *trace = subject->trace;
    if (trace->calls.count == 0)
        return NULL;

    g_autofree bool *needed = trace_needed_calls(trace, subject->clues->call_number);
    keep_last_wait(subject, needed);

    struct halving halving = {subject, needed, without_calls, has_no_spare_call};
    return propose_halves(&halving, trace->calls.items[trace->calls.count - 1]->began + 1);
}

/* ---- Single calls */

struct trace *drop_repeats(const struct subject *subject)
{
    uint64_t repeats = subject->call->repeats;
    for (uint64_t fewer = 0; fewer < repeats; fewer = fewer * 2 + 1) {
        if (!IS_NEW(subject, subject->call->began, fewer))
            continue;

        struct call *call = NULL;
        struct trace *candidate = copy_for_call(subject, &call);
        call->repeats = fewer;
        return candidate;
    }
    return NULL;
}

static struct trace *with_call(const struct subject *subject, struct call *call)
{
    call->began = subject->call->began;
    call->ended = subject->call->ended;
    call->thread = subject->call->thread;
    call->callback = subject->call->callback;
    call->site = subject->call->site;

    struct trace *candidate = trace_copy(subject->trace);
    trace_replace_call(candidate, subject->index, call);
    trace_drop_unused(candidate);
    return candidate;
}

struct trace *finish_for_read(const struct subject *subject)
{
    const struct call *call = subject->call;
    bool is_read = call_blocks(call) && api_find_role(call->id, ROLE_WRITE_POINTER) != API_NONE;
    if (!is_read || call == faulting_call(subject) || !IS_NEW(subject, call->began) ||
        trace_uses(subject->trace, call_value(call, MEANS_NEW_EVENT)->object))
        return NULL;

    const struct value *queue = call_value(subject->call, MEANS_QUEUE);
    return with_call(subject, call_edits(subject->call)->wait_for_queue(queue));
}

/* Making every kernel of a program would keep them all in its source. */
struct trace *make_one_kernel(const struct subject *subject)
{
    if (!call_kernel_list(subject->call) || subject->call == faulting_call(subject) ||
        !IS_NEW(subject, subject->call->began))
        return NULL;

    const struct object *used = NULL;
    FOR_EACH (kernel, call_kernel_list(subject->call)->list) {
        if (!trace_uses(subject->trace, kernel->object))
            continue;
        if (used)
            return NULL;
        used = trace_object(subject->trace, kernel->object);
    }
    if (!used || !used->name)
        return NULL;

    const struct value *program = call_value(subject->call, MEANS_PROGRAM);
    struct call *call = call_edits(subject->call)->make_kernel(program, used->name);
    call->result = value_object(used->id);
    return with_call(subject, call);
}
