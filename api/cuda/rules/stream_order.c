/*
 * A launch uses memory that a command on another stream is to write, and nothing makes it wait.
 * `ptx` runs all work in the order of the calls, so the other order is tried by changing them.
 */
#include "api/cuda/model/order.h"
#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"
#include "core/edit/changes.h"
#include "core/model/written.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/runs/checks.h"

enum {
    MOST_TRIALS = 6,
    MOST_COMMANDS = 64, /* on each side of a launch that are looked at */
    STALE_BYTE = 0x7f,
};

struct pairing {
    const struct call *launch;
    const struct call *writer;
    const struct launch_argument *argument; /* of the launch, which the writer may write */
};

static bool may_write(const struct diagnosis_context *context, const struct call *call,
                      const struct value *pointer)
{
    const struct value *to = call_value(call, MEANS_TO);
    if (!call_has(call, EFFECT_LAUNCH))
        return to->object == pointer->object && to->number + to->size > pointer->number;

    SCOPED(launch) launch = {0};
    context_launch(context, call, &launch);
    for (size_t i = 0; i < launch.arguments.count; i++) {
        const struct value *value = launch.arguments.items[i].value;
        if (value->object == pointer->object && value->number == pointer->number &&
            !launch_parameter(context, &launch, i)->type.is_const)
            return true;
    }
    return false;
}

/* With the launch at fault. */
static bool pair_up(const struct diagnosis_context *context, const struct call *other,
                    struct pairing *pairing)
{
    const struct call *launch = context->call;
    if (!call_has(other, EFFECT_LAUNCH | EFFECT_TRANSFER) || other->status != 0 ||
        other->restores || other->is_added ||
        call_value(other, MEANS_QUEUE)->object == call_value(launch, MEANS_QUEUE)->object)
        return false;

    *pairing = (struct pairing){launch, other, NULL};
    FOR_EACH (argument, context->launch.arguments) {
        if (argument->value->kind == VALUE_POINTER && may_write(context, other, argument->value) &&
            (!pairing->argument || argument->value->number > pairing->argument->value->number ||
             bound_type(context, argument)->is_const))
            pairing->argument = argument;
    }
    return pairing->argument &&
           !(other->began < launch->began ? cuda_comes_before(context->model, other, launch)
                                          : cuda_comes_before(context->model, launch, other));
}

/* ---- The other order */

/* Memory that nothing has written holds whatever was there, where a replay has zeros. */
static void replace_by_stale_bytes(struct trace *trace, const struct pairing *pairing)
{
    uint32_t memory = pairing->argument->value->object;
    uint64_t size = trace_object(trace, memory)->size;
    struct call *fill = call_new(CALL_cuMemset);
    fill->began = pairing->writer->began;
    fill->ended = pairing->writer->ended;
    fill->arguments[cuMemset_stream] = value_copy(call_value(pairing->writer, MEANS_QUEUE));
    fill->arguments[cuMemset_to] = value_pointer(memory, 0, size, NULL);
    fill->arguments[cuMemset_size] = value_number(size);
    fill->arguments[cuMemset_pattern] = value_bytes(&(char){STALE_BYTE}, 1);
    fill->arguments[cuMemset_pattern_size] = value_number(1);
    trace_replace_call(trace, trace_call_index(trace, fill->began), fill);
}

/* What is queued behind the writer has not run either. */
static struct trace *with_launch_first(const struct diagnosis_context *context,
                                       const struct pairing *pairing)
{
    struct trace *trace = trace_copy(context->trace);
    bool is_unwritten = model_written(context->model, pairing->argument->value->object,
                                      pairing->writer->began) == WRITTEN_NONE;
    if (is_unwritten)
        replace_by_stale_bytes(trace, pairing);

    g_autofree bool *keep = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = context->trace->calls.items[i];
        bool is_held_up = call->began >= pairing->writer->began + is_unwritten &&
                          call_has(call, EFFECT_LAUNCH | EFFECT_TRANSFER) &&
                          call_value(call, MEANS_QUEUE)->object ==
                              call_value(pairing->writer, MEANS_QUEUE)->object;
        keep[i] = call->began <= pairing->launch->began && !is_held_up;
    }
    trace_keep_calls(trace, keep);
    return trace;
}

static struct trace *with_writer_first(const struct diagnosis_context *context,
                                       const struct pairing *pairing)
{
    struct trace *trace = trace_copy(context->trace);
    g_autofree bool *keep = g_new(bool, trace->calls.count);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        keep[i] = call->began < pairing->launch->began || call == pairing->writer ||
                  (call->began < pairing->writer->began && call_has(call, EFFECT_CREATE));
    }
    trace_keep_calls(trace, keep);

    struct call *launch = call_copy(pairing->launch);
    launch->began = launch->ended = 0;
    trace_add_call(trace, launch);
    trace_use_one_thread(trace);
    return trace;
}

static const struct replay_result *try_other_order(struct diagnosis_context *context,
                                                   const struct pairing *pairing)
{
    bool is_earlier = pairing->writer->began < pairing->launch->began;
    AUTO(trace) changed = (is_earlier ? with_launch_first : with_writer_first)(context, pairing);
    return check_changed(context,
                         phrase(context, "running call %" PRIu64 " %s call %" PRIu64,
                                pairing->launch->began, is_earlier ? "before" : "after",
                                pairing->writer->began),
                         changed);
}

static bool conclude_order(struct diagnosis_context *context, const struct pairing *pairing,
                           const struct checker_finding *finding)
{
    const char *name = argument_name_phrase(context, pairing->argument);
    struct bad_access access;
    take_finding_of(context, finding, pairing->launch, &access);
    const char *opening = actor_opening(context, &access);
    context->memory = name;

    cite_call(context, "The other command is", pairing->writer);
    add_evidence(
        context,
        "On ptx the launch faults where it runs before that command, and passes after it.");
    return conclude(context, SHOWS_VIOLATION,
                    "%s faults, as it uses %s before %s has written it on another stream; no event "
                    "or wait orders the two streams.",
                    opening, name, command_phrase(context, pairing->writer));
}

/* ---- The search */

static bool try_earlier_writers(struct diagnosis_context *context, int *trials)
{
    size_t index = trace_call_index(context->trace, context->call->began);
    for (size_t i = index; index - i<MOST_COMMANDS && * trials> 0 && i-- > 0;) {
        struct pairing pairing;
        if (!pair_up(context, context->trace->calls.items[i], &pairing))
            continue;

        --*trials;
        const struct replay_result *result = try_other_order(context, &pairing);
        for (size_t k = 0; result && k < result->checker_findings.count; k++) {
            const struct checker_finding *finding = &result->checker_findings.items[k];
            if (finding->ends_launch &&
                (finding->call_number ?: result->call_number) == pairing.launch->began)
                return conclude_order(context, &pairing, finding);
        }
    }
    return false;
}

static bool try_later_writers(struct diagnosis_context *context,
                              const struct checker_finding *finding)
{
    size_t index = trace_call_index(context->trace, context->call->began);
    int trials = MOST_TRIALS;
    for (size_t i = index + 1;
         i < MIN(context->trace->calls.count, index + MOST_COMMANDS) && trials > 0; i++) {
        struct pairing pairing;
        if (!pair_up(context, context->trace->calls.items[i], &pairing))
            continue;

        trials--;
        const struct replay_result *result = try_other_order(context, &pairing);
        if (result && result->ending == ENDING_FINISHED)
            return conclude_order(context, &pairing, finding);
    }
    return false;
}

/* The recording may know only a window of launches. */
static bool try_window(struct diagnosis_context *context)
{
    const struct call *last = context->call;
    uint64_t earliest = context->fault->earliest_call_number ?: last->began;
    size_t index = trace_call_index(context->trace, last->began);
    int trials = MOST_TRIALS;
    for (size_t i = index + 1; index + 1 - i < MOST_COMMANDS && i-- > 0 &&
                               context->trace->calls.items[i]->began >= earliest;) {
        context_set_call(context, context->trace->calls.items[i]);
        if (is_about_launch(context) && try_earlier_writers(context, &trials))
            return true;
    }
    context_set_call(context, last);
    return false;
}

bool rule_stream_order(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_DEVICE || !is_about_launch(context))
        return false;

    const struct checker_finding *finding = find_ending(context);
    if (finding)
        return finding_launch(context, finding) == context->call &&
               try_later_writers(context, finding);
    return context_checks(context)->is_complete && try_window(context);
}
