#include "check/alone.h"

#include "core/edit/calls.h"
#include "core/edit/dependence.h"
#include "core/edit/isolate.h"
#include "core/edit/operations.h"
#include "runner/result/replay_result.h"

struct trace *plan_skeleton(const struct launch_plan *plan)
{
    const struct trace *trace = plan->trace;
    const unsigned passing =
        EFFECT_ENQUEUE | EFFECT_BIND | EFFECT_RETAIN | EFFECT_RELEASE | EFFECT_WAIT | EFFECT_HOST;
    g_autofree bool *keep = g_new0(bool, trace->calls.count + 1);
    for (size_t i = 0; i < trace->calls.count; i++)
        keep[i] = !call_has(trace->calls.items[i], passing);

    FOR_EACH (planned, plan->launches) {
        SCOPED(launch) launch = {0};
        model_launch(plan->model, planned->call, &launch);
        keep[trace_call_index(trace, planned->call->began)] = true;
        FOR_EACH (argument, launch.arguments) {
            if (argument->setter)
                keep[trace_call_index(trace, argument->setter->began)] = true;
        }
    }

    struct trace *skeleton = trace_with_calls(trace, keep);
    trace_drop_changes(skeleton, CHANGE_FORK);
    return skeleton;
}

bool is_sub_buffer(const struct model *model, uint32_t object)
{
    const struct object_facts *facts = model_object(model, object);
    return facts->form == FORM_BUFFER && facts->whole != object;
}

static bool overlaps_another(const struct access_list *accesses, const struct access *own)
{
    FOR_EACH (other, *accesses) {
        if (other->object != own->object && other->whole == own->whole &&
            other->offset < own->offset + own->size && own->offset < other->offset + other->size)
            return true;
    }
    return false;
}

/* Adds what the buffer behind the access is to be made with. */
static void take_contents(struct trace *trace, const struct model *model,
                          const struct planned_launch *launch, const struct access_list *accesses,
                          const struct access *access, struct contents_list *contents)
{
    GBytes *whole = contents_of(&launch->inputs, access->whole);
    bool detaches = is_sub_buffer(model, access->object) && !overlaps_another(accesses, access) &&
                    access->offset <= g_bytes_get_size(whole) &&
                    access->size <= g_bytes_get_size(whole) - access->offset;
    if (detaches)
        trace_detach_sub_buffer(trace, model, access->object);
    if (id_list_has(&launch->unwritten, access->whole))
        return;

    *list_add(contents) =
        detaches ? (struct contents){access->object,
                                     g_bytes_new_from_bytes(whole, access->offset, access->size)}
                 : (struct contents){access->whole, g_bytes_ref(whole)};
}

/* The checker takes a buffer that lies in the host's memory for uninitialized. */
static void copy_host_memory(struct trace *trace)
{
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call_api(call)->result_kind == OBJECT_MEM &&
            call_api_model(call)->new_memory(call).host)
            call_edits(call)->copy_host_memory(trace_edit_call(trace, i));
    }
}

struct trace *launch_alone(const struct launch_plan *plan, const struct trace *skeleton,
                           const struct planned_launch *launch)
{
    uint64_t number = launch->call->began;
    if (!launch->has_inputs)
        return NULL;

    AUTO(trace) trace = trace_copy(skeleton);
    SCOPED(contents_list) contents = {0};
    SCOPED(access_list) accesses = model_accesses(plan->model, launch->call);
    FOR_EACH (access, accesses) {
        if (trace_object_kind(plan->trace, access->whole) != OBJECT_MEM ||
            !contents_of(&launch->inputs, access->whole))
            return NULL;
        take_contents(trace, plan->model, launch, &accesses, access, &contents);
    }

    struct trace *alone = trace_of_launch(trace, number, &(struct snapshot){.contents = contents});
    if (!alone)
        return NULL;

    trace_edit_call(alone, trace_call_index(alone, number))->repeats = 0;
    copy_host_memory(alone);
    trace_use_plain_queues(alone);
    return alone;
}
