#include "collector/handler/reader/unseen_calls.h"

#include "source/text/reader.h"

#define UNSEEN_NAME "an unknown function that sets a kernel's argument"

static bool has_foreign_call(const struct trace *trace)
{
    FOR_EACH (call, trace->calls) {
        if ((*call)->id == CALL_hostForeignCall)
            return true;
    }
    return false;
}

static bool lacks_argument(const struct model *model, const struct call *call)
{
    AUTO(source_reader) reader = source_reader_new(model);
    SCOPED(launch) launch = {0};
    if (!model_launch(model, call, &launch))
        return false;

    FOR_EACH (argument, launch.arguments) {
        if (!argument->is_set)
            return true;
    }
    return function_parameter(kernel_function(reader, launch.kernel, NULL),
                              launch.arguments.count) != NULL;
}

/* Calls have odd numbers, so the one before each is free. */
static void mark_before(struct trace *trace, const struct call *launch)
{
    struct call *mark = call_new(CALL_hostForeignCall);
    mark->began = launch->began - 1;
    mark->ended = mark->began;
    mark->thread = launch->thread;
    mark->arguments[hostForeignCall_name] = value_string(UNSEEN_NAME);

    size_t index = trace_call_index(trace, launch->began);
    list_add(&trace->calls);
    memmove(&trace->calls.items[index + 1], &trace->calls.items[index],
            (trace->calls.count - 1 - index) * sizeof *trace->calls.items);
    trace->calls.items[index] = mark;
}

/* A driver accepts no launch with an unset argument, so something has set it. */
void unseen_calls_mark(struct reading *reading, const struct inflight_calls *inflight)
{
    if (!inflight->earliest_launch || has_foreign_call(reading->trace))
        return;

    AUTO(model) model = model_new(reading->trace);
    const struct call *const launches[] = {inflight->earliest_launch, inflight->latest_launch};
    for (size_t i = 0; i < G_N_ELEMENTS(launches); i++) {
        const struct call *launch = launches[i];
        if (launch != inflight->in_flight && launch->began > 1 && lacks_argument(model, launch)) {
            mark_before(reading->trace, launch);
            return;
        }
    }
}
