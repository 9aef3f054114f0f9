#include "runner/pass_doubt.h"

#include "core/model/exactness.h"
#include "core/model/model.h"
#include "source/text/reader.h"

#define ENDS_EARLY "the trace ends before this driver would fail: it accepted "

/* ---- The work at fault is not in the trace */

static bool launches_kernel(const struct trace *trace, const char *name)
{
    FOR_EACH (call, trace->calls) {
        if (call_has(*call, EFFECT_LAUNCH) && g_strcmp0(call_kernel_name(trace, *call), name) == 0)
            return true;
    }
    return false;
}

static char *doubt_from_place(const struct fault *fault, const struct trace *trace,
                              enum proof proof)
{
    const char *api = api_models[trace_api(trace)]->name;
    if (fault->place == PLACE_APPLICATION)
        return g_strdup_printf("the crash lies outside %s", api);
    if (proof != PROOF_NONE || fault->kind == FAULT_REQUESTED)
        return NULL;

    if (fault->place == PLACE_HEAP || fault->place == PLACE_UNKNOWN)
        return g_strdup_printf("the crash may lie outside %s, and no replay has shown it", api);
    if (fault->place == PLACE_KERNEL && fault->kernel && !launches_kernel(trace, fault->kernel))
        return g_strdup_printf("the trace has no launch of %s", fault->kernel);
    if (fault_is_inside_call(fault) && !fault->call_number)
        return g_strdup("the call at fault is not in the trace");
    return NULL;
}

/* ---- The driver let a mistake by, and the calls that would have met it were never made */

struct handle_search {
    const struct model *model;
    const struct call *call;
    bool has_released;
};

static void note_released(const struct mention *mention, void *context)
{
    struct handle_search *search = context;
    if (!mention->made && model_ended_by(search->model, mention->object, search->call->began))
        search->has_released = true;
}

static bool uses_released_handle(const struct model *model, const struct call *call)
{
    struct handle_search search = {.model = model, .call = call};
    call_visit_objects(call, note_released, &search);
    return search.has_released;
}

static bool is_wild(const struct value *value)
{
    FOR_EACH (item, value->list) {
        if (is_wild(item))
            return true;
    }
    return value->kind == VALUE_WILD;
}

static bool has_wild_argument(const struct call *call)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        if (is_wild(&call->arguments[i]))
            return true;
    }
    return false;
}

static bool sets_argument_to_no_object(const struct model *model, const struct call *call)
{
    const struct value *value = call_value(call, MEANS_ARGUMENT);
    enum object_kind kind = trace_object_kind(model->trace, value->object);
    if (value->kind != VALUE_BYTES || kind == OBJECT_MEM || kind == OBJECT_SAMPLER)
        return false;

    AUTO(source_reader) reader = source_reader_new(model);
    const struct source_parameter *parameter = parameter_bound_by(reader, call);
    return !parameter || parameter->type.is_pointer || parameter->type.kind == TYPE_IMAGE ||
           parameter->type.kind == TYPE_SAMPLER;
}

bool call_loads_device_binary(const struct call *call)
{
    int binary = api_find_meaning(call->id, MEANS_BINARY);
    return binary != API_NONE && call_api(call)->parameters[binary].role == ROLE_STRINGS;
}

static char *doubt_from_call(const struct model *model, const struct call *call)
{
    const char *name = call_api(call)->name;
    if (uses_released_handle(model, call))
        return g_strdup_printf(ENDS_EARLY "a released object in %s", name);
    if (has_wild_argument(call))
        return g_strdup_printf(ENDS_EARLY "an invalid handle or pointer in %s", name);
    if (sets_argument_to_no_object(model, call))
        return g_strdup_printf(ENDS_EARLY "a value that is no memory object in %s", name);
    if (call_loads_device_binary(call))
        return g_strdup(ENDS_EARLY "the binary, which is never built");
    return NULL;
}

/* A bad handle often takes effect a little later, in a wait or on the driver's own thread. */
static char *doubt_from_last_calls(const struct fault *fault, const struct trace *trace)
{
    enum {
        LAST_CALLS = 64
    };
    if (fault->place == PLACE_KERNEL || fault->place == PLACE_COMPILER ||
        fault_is_failed_call(fault))
        return NULL;

    AUTO(model) model = model_new(trace);
    const struct call *at_fault = trace_call(trace, fault->call_number);
    char *doubt = at_fault ? doubt_from_call(model, at_fault) : NULL;
    size_t count = trace->calls.count;
    for (size_t i = count - MIN(count, LAST_CALLS); !doubt && i < count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->status == 0 && call_has(call, EFFECT_ENQUEUE))
            doubt = doubt_from_call(model, call);
    }
    return doubt;
}

/* ---- The work ran on other data than the application's */

static enum exactness exactness_at_fault(const struct report *report, const struct trace *trace)
{
    const struct fault *fault = &report->fault;
    const struct call *call = trace_call(trace, fault->call_number);
    enum exactness own = call ? call_exactness(call) : DATA_EXACT;
    if (fault->place == PLACE_COMPILER || fault_is_failed_call(fault))
        return own;
    if (fault->place == PLACE_KERNEL && report->content != CONTENT_DATA)
        return DATA_MISSING;

    /* Where no launch is named, any may have done the damage. */
    bool names_launch = fault->place == PLACE_KERNEL && call;
    uint64_t first = names_launch ? fault->earliest_call_number ?: call->began : 0;
    enum exactness given =
        launch_input_exactness(trace, first, names_launch ? call->began : UINT64_MAX);
    return MAX(own, given);
}

static char *doubt_from_data(const struct report *report, const struct trace *trace,
                             enum proof proof)
{
    enum exactness exactness = exactness_at_fault(report, trace);
    if (exactness == DATA_MISSING)
        return g_strdup("data is missing from the report, and zeros stood in for it");
    if (exactness == DATA_EXACT || proof == PROOF_STORED)
        return NULL;
    return g_strdup(exactness == DATA_READ_LATE
                        ? "data was read only after the fault, and may have changed by then"
                        : "data was recorded while something may have been writing it");
}

/* What the recorder knows that it lost leaves no mark in the trace, only one of these notes. */
static const struct {
    const char *note;
    const char *doubt;
    bool is_about_data;
} losses[] = {
    {"so calls are missing", "calls are missing from the trace", false},
    {"calls were not recorded", "calls are missing from the trace", false},
    {"What the host stored straight", "the host's own stores may be missing from the data", true},
    {"Commands from before the checkpoint", "the trace may lack the command at fault", false},
};

static char *doubt_from_notes(const struct report *report)
{
    FOR_EACH (note, report->notes) {
        for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
            bool matters = !losses[i].is_about_data || report->fault.place == PLACE_KERNEL;
            if (matters && strstr(*note, losses[i].note))
                return g_strdup(losses[i].doubt);
        }
    }
    return NULL;
}

char *pass_doubt(const struct report *report, const struct trace *trace, enum proof proof)
{
    char *doubt = doubt_from_place(&report->fault, trace, proof);
    if (!doubt)
        doubt = doubt_from_last_calls(&report->fault, trace);
    if (!doubt && proof != PROOF_CURRENT)
        doubt = doubt_from_data(report, trace, proof);
    if (!doubt && proof == PROOF_NONE)
        doubt = doubt_from_notes(report);
    return doubt;
}
