#include "core/report/locate.h"

#include <signal.h>

#include "core/base/definitions.h"
#include "core/model/model.h"
#include "core/report/frames.h"

/* What the frames of the faulting thread show. */
struct stack_facts {
    bool has[OWNER_NOBODY + 1];
    const struct frame *top; /* the innermost that is not the system's, or NULL */
    enum frame_owner top_owner;
    const char *call; /* an API's function on the stack */
    char *kernel;
    bool in_callback; /* the driver has called back into the application */
};

static void stack_facts_clear(struct stack_facts *facts)
{
    g_free(facts->kernel);
}

/* Whether a driver's frame lies between `caller` and a top frame of the same module. */
static bool driver_has_called_back(const struct stack_facts *inner, const struct frame *caller)
{
    return inner->top && inner->top_owner == OWNER_APPLICATION && inner->has[OWNER_DRIVER] &&
           g_strcmp0(caller->module, inner->top->module) == 0;
}

static struct stack_facts read_stack(const struct stack *stack)
{
    struct stack_facts facts = {.top_owner = OWNER_SYSTEM};
    FOR_EACH (frame, stack->frames) {
        enum frame_owner owner = frame_owner(frame);
        if (!facts.top && owner != OWNER_SYSTEM) {
            facts.top = frame;
            facts.top_owner = owner;
        } else if (owner == OWNER_APPLICATION && driver_has_called_back(&facts, frame)) {
            facts.in_callback = true;
        }

        facts.has[owner] = true;
        if (!facts.kernel)
            facts.kernel = frame_kernel(frame);
        if (frame_call(frame))
            facts.call = frame_call(frame);
    }
    return facts;
}

/* ---- The place */

/* Most drivers run kernels as generated code that belongs to no module. */
static bool runs_kernel(const struct stack_facts *facts, const struct inflight_calls *inflight)
{
    const struct call *call = inflight->in_flight;
    bool may_run_here =
        !call || call_blocks(call) || call_has(call, EFFECT_ENQUEUE) ||
        (call_has(call, EFFECT_CONFIGURE) && api_find_meaning(call->id, MEANS_QUEUE) == 0);
    bool is_generated =
        facts->top && facts->top_owner == OWNER_NOBODY && facts->top->address > UINT16_MAX;
    return facts->has[OWNER_KERNEL] || (is_generated && inflight->latest_launch && may_run_here);
}

static bool gave_up_after_error(const struct fault *fault, const struct call *previous)
{
    if (!previous)
        return fault->status != 0;
    if (previous->status == 0)
        return false;

    /* Either it aborted, or it used the null pointer that the failed call returned. */
    bool used_null = fault->has_address && fault->address < UINT16_MAX &&
                     call_api(previous)->result == RESULT_OBJECT;
    return fault->signal == SIGABRT || fault->signal == SIGTRAP || used_null;
}

static enum fault_place find_place(const struct fault *fault, const struct stack_facts *facts,
                                   const struct inflight_calls *inflight)
{
    if (fault_is_failed_call(fault))
        return PLACE_CALL;
    if (fault->kind == FAULT_DEVICE && (inflight->latest_launch || fault->kernel))
        return PLACE_KERNEL;
    if (fault->kind == FAULT_DEVICE)
        return fault->signal && inflight->trace ? PLACE_DRIVER : PLACE_CALL;
    if (runs_kernel(facts, inflight))
        return PLACE_KERNEL;
    if (facts->in_callback)
        return PLACE_APPLICATION;

    bool is_in_driver = facts->has[OWNER_DRIVER] || facts->top_owner == OWNER_COMPILER;
    if (facts->has[OWNER_COMPILER] && (is_in_driver || inflight->in_flight))
        return PLACE_COMPILER;
    if (inflight->in_flight || facts->call)
        return PLACE_CALL;

    bool has_caller = facts->has[OWNER_APPLICATION] || facts->has[OWNER_BINDING];
    if (facts->top_owner == OWNER_DRIVER)
        return has_caller && !inflight->trace ? PLACE_CALL : PLACE_DRIVER;
    if (is_heap_message(fault->message))
        return PLACE_HEAP;

    bool is_known = facts->top && facts->top_owner != OWNER_NOBODY;
    return is_known || has_caller ? PLACE_APPLICATION : PLACE_UNKNOWN;
}

/* ---- The call */

/* The last launch in the window, of the kernel `name` where that is known. */
static const struct call *find_launch(struct fault *fault, const struct inflight_calls *inflight,
                                      const char *name)
{
    const struct trace *trace = inflight->trace;
    uint64_t from = inflight->earliest_launch ? inflight->earliest_launch->began : 0;
    uint64_t to = inflight->latest_launch ? inflight->latest_launch->began : UINT64_MAX;
    if (!trace || (!name && !inflight->latest_launch))
        return NULL;

    const struct call *first = NULL;
    const struct call *last = NULL;
    for (size_t i = trace_call_index(trace, from); i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->began <= to && call_has(call, EFFECT_LAUNCH) && call->status == 0 &&
            (!name || g_strcmp0(call_kernel_name(trace, call), name) == 0)) {
            first = first ? first : call;
            last = call;
        }
    }

    if (last && (first != last || last->repeats > 0))
        fault->earliest_call_number = first->began;
    return last;
}

static bool touches_address(const struct trace *trace, const struct call *call, uint64_t address)
{
    for (int i = 0; i < call_api(call)->parameter_count; i++) {
        const struct value *value = &call->arguments[i];
        const struct object *region = trace_object(trace, value->object);
        if (value->kind == VALUE_POINTER && region &&
            address - (region->address + value->number) < value->size)
            return true;
    }
    return false;
}

/* The last transfer whose host memory holds the faulting address. */
static const struct call *find_transfer(const struct fault *fault, const struct trace *trace)
{
    for (size_t i = trace && fault->has_address ? trace->calls.count : 0; i-- > 0;) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_ENQUEUE) && touches_address(trace, call, fault->address))
            return call;
    }
    return NULL;
}

static const struct call *find_call(struct fault *fault, const struct stack_facts *facts,
                                    const struct inflight_calls *inflight)
{
    switch (fault->place) {
    case PLACE_KERNEL:
    case PLACE_UNKNOWN:
        return find_launch(fault, inflight, facts->kernel);
    case PLACE_COMPILER:
        if (inflight->in_flight && !call_blocks(inflight->in_flight))
            return inflight->in_flight;
        return find_launch(fault, inflight, NULL);
    case PLACE_CALL:
        return fault_is_failed_call(fault) ? inflight->previous : inflight->in_flight;
    case PLACE_DRIVER: {
        const struct call *transfer = find_transfer(fault, inflight->trace);
        return transfer ? transfer : find_launch(fault, inflight, NULL);
    }
    default:
        return NULL;
    }
}

static void set_text(char **field, const char *text)
{
    if (!text)
        return;
    g_free(*field);
    *field = g_strdup(text);
}

void fault_name_call(struct fault *fault, const struct trace *trace, const struct call *call)
{
    fault->call_number = call->began;
    set_text(&fault->call, call_api(call)->name);
    if (fault_is_failed_call(fault))
        fault->status = call->status;

    if (!trace || api_find_meaning(call->id, MEANS_KERNEL) == API_NONE)
        return;

    AUTO(model) model = model_new(trace);
    SCOPED(launch) launch = {0};
    if (!model_launch(model, call, &launch))
        return;
    set_text(&fault->kernel, call_kernel_name(trace, call));

    uint32_t unit = model_defining_unit(model, launch.program, launch.name);
    SCOPED(source) source = program_source(trace, unit);
    g_autofree char *digest = definition_digest(source.text, launch.name);
    const struct api_report *api = api_reports[call_api(call)->api];
    const struct call *module = model_object(model, launch.program)->maker;
    const struct call *kernel = model_object(model, call_value(call, MEANS_KERNEL)->object)->maker;
    if (!digest && api->compiled_digest && module && kernel)
        digest = api->compiled_digest(module, kernel);
    set_text(&fault->kernel_digest, digest);
}

void fault_locate(struct fault *fault, const struct stack *stack,
                  const struct inflight_calls *inflight)
{
    if (fault->kind == FAULT_REQUESTED)
        return;

    SCOPED(stack_facts) facts = read_stack(stack);
    fault->place = find_place(fault, &facts, inflight);

    bool is_outside =
        fault->place == PLACE_UNKNOWN || (fault->place == PLACE_APPLICATION && !facts.in_callback);
    if (is_outside && fault->kind == FAULT_SIGNAL &&
        gave_up_after_error(fault, inflight->previous)) {
        fault->kind = FAULT_FAILED_CALL;
        fault->place = PLACE_CALL;
    }

    if (fault->place != PLACE_APPLICATION)
        set_text(&fault->call, facts.call);
    set_text(&fault->kernel, facts.kernel);

    const struct call *call = find_call(fault, &facts, inflight);
    if (call)
        fault_name_call(fault, inflight->trace, call);
}
