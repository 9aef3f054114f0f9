#include "minimizer/oracle/hardware.h"

#include "core/edit/changes.h"
#include "core/edit/dependence.h"
#include "core/edit/isolate.h"

void hardware_cut_clear(struct hardware_cut *cut)
{
    trace_free(cut->trace);
    replay_clear(&cut->confirmation);
    fault_clear(&cut->fault);
}

struct replay hardware_confirm(const struct report *report, const struct trace *trace,
                               const struct device *gpu)
{
    return replay_on_device(&(struct replay_request){report, trace, .runs = 1}, gpu, NULL);
}

static struct trace *launch_alone(const struct report *report, const struct device *gpu)
{
    struct replay_options options = replay_options_for(report);
    options.read_before = report->fault.call_number;
    SCOPED(replay_result) read = {0};
    AUTO(error) error = replay_once(report->trace, gpu, &options, &read);
    if (error || read.ending != ENDING_FINISHED)
        return NULL;

    struct snapshot before = {read.placements, read.contents};
    return trace_of_launch(report->trace, report->fault.call_number, &before);
}

static struct trace *calls_up_to_fault(const struct report *report,
                                       G_GNUC_UNUSED const struct device *gpu)
{
    const struct trace *trace = report->trace;
    g_autofree bool *keep = g_new0(bool, trace->calls.count);
    memset(keep, true, trace_call_index(trace, report->fault.call_number) + 1);

    struct trace *part = trace_with_calls(trace, keep);
    if (call_has(report_call(report), EFFECT_ENQUEUE))
        trace_add_finish(part, report_call(report));
    return part;
}

/* `report` names the one call at fault. */
static void cut_further(struct hardware_cut *cut, const struct report *report,
                        const struct device *gpu)
{
    struct trace *(*const ways[])(const struct report *,
                                  const struct device *) = {launch_alone, calls_up_to_fault};
    for (size_t i = 0; report_call(report) && i < G_N_ELEMENTS(ways); i++) {
        AUTO(trace) part = ways[i](report, gpu);
        if (!part || part->calls.count >= report->trace->calls.count)
            continue;

        SCOPED(replay) confirmation = hardware_confirm(report, part, gpu);
        if (confirmation.hits > 0) {
            trace_free(cut->trace);
            replay_clear(&cut->confirmation);
            cut->trace = g_steal_pointer(&part);
            cut->confirmation = TAKE(confirmation);
            return;
        }
    }
}

struct hardware_cut hardware_cut_of(const struct report *report, const struct device *gpu,
                                    const struct replay *shown, const struct replay_result *telling)
{
    SCOPED(replay_result) own = {0};
    struct hardware_cut cut = {
        .confirmation =
            shown ? replay_copy(shown)
                  : replay_on_device(&(struct replay_request){report, .runs = 1}, gpu, &own),
    };
    if (cut.confirmation.hits == 0)
        return cut;

    cut.trace = trace_copy(report->trace);
    cut.fault =
        fault_copy(fault_ends_replay(&report->fault) ? &(telling ?: &own)->fault : &report->fault);

    struct report located = *report;
    located.fault = cut.fault;
    cut_further(&cut, &located, gpu);
    return cut;
}
