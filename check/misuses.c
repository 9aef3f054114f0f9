#include "check/misuses.h"

#include <inttypes.h>

#include "core/edit/dependence.h"
#include "core/model/device_memory.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/rules/misuse.h"

struct scan {
    const struct report *run;
    struct diagnosis_context *context;
    struct finding_list *findings;
    GHashTable *seen;      /* the keys of the calls that were looked at */
    GHashTable *successes; /* the last successful call by each of its retry keys */
    GHashTable *causes;
    struct id_list misbound; /* kernels whose argument was set wrongly, which explains the rest */
    size_t open_maps;
};

static void scan_clear(struct scan *scan)
{
    g_hash_table_unref(scan->seen);
    g_hash_table_unref(scan->successes);
    g_hash_table_unref(scan->causes);
    id_list_clear(&scan->misbound);
}

/* ---- Errors that a program expects */

static char *retry_key(const struct trace *trace, const struct call *call)
{
    return g_strdup_printf("%d %" PRIu64 " %s", call->id,
                           call_value(call, MEANS_ARGUMENT_INDEX)->number,
                           call_kernel_name(trace, call) ?: "");
}

static void note_successes(struct scan *scan)
{
    FOR_EACH (call, scan->run->trace->calls) {
        if (call_has(*call, EFFECT_LAUNCH | EFFECT_BIND) && call_succeeded(*call))
            g_hash_table_insert(scan->successes, retry_key(scan->run->trace, *call), (void *)*call);
    }
}

/* Programs probe by asking, making and building, and by launching until a size is taken. */
static bool is_probe(const struct scan *scan, const struct call *call)
{
    if (call->status == 0)
        return false;
    if (!call_has(call, EFFECT_ENQUEUE | EFFECT_BIND | EFFECT_RELEASE | EFFECT_RETAIN))
        return true;

    g_autofree char *key = retry_key(scan->run->trace, call);
    const struct call *success = g_hash_table_lookup(scan->successes, key);
    return success && success->began > call->began;
}

/* ---- The calls */

/* A loop makes the same call many times, and each look at one may take a while. */
static bool is_new(struct scan *scan, const struct call *call)
{
    bool is_launch = call_has(call, EFFECT_LAUNCH);
    char *key = g_strdup_printf(
        "%d %" PRIu32 " %d %" PRIu32 " %" PRIu64 " %d %d", call->id, call->site, call->status,
        call_value(call, MEANS_KERNEL)->object, call_value(call, MEANS_ARGUMENT_INDEX)->number,
        call_uses_ended_object(scan->context->model, call), is_launch && scan->open_maps > 0);
    return g_hash_table_add(scan->seen, key);
}

/* The other launches would only slow each replay, unless the misuse needs them. */
static struct report *report_misuse(const struct report *run, const struct call *call,
                                    const struct fault *fault)
{
    const struct trace *trace = run->trace;
    g_autofree bool *keep = g_new0(bool, trace->calls.count);
    for (size_t i = 0; i <= trace_call_index(trace, call->began); i++)
        keep[i] = trace->calls.items[i] == call || !call_has(trace->calls.items[i], EFFECT_LAUNCH);

    AUTO(trace) shorter = trace_with_calls(trace, keep);
    AUTO(report) report = trace_call(shorter, call->began)
                              ? finding_report(run, shorter, call->began, fault, &run->device)
                              : NULL;
    SCOPED(string_list) rules = report ? diagnose_misuses(report, false) : (struct string_list){0};
    if (string_list_has(&rules, fault->violation.rule))
        return g_steal_pointer(&report);
    return finding_report(run, trace, call->began, fault, &run->device);
}

static void look_at(struct scan *scan, const struct call *call)
{
    struct diagnosis_context *context = scan->context;
    context_set_call(context, call);
    context->findings.count = 0;
    if (!find_misuse(context))
        return;

    const struct rule_finding *found = &context->findings.items[0];
    if (found->certainty != SHOWS_VIOLATION ||
        !g_hash_table_add(scan->causes, (void *)found->cause))
        return;

    if (call_has(call, EFFECT_BIND))
        id_list_include(&scan->misbound, context->launch.kernel);

    struct fault fault = {
        .kind = FAULT_VIOLATION,
        .violation = {VIOLATION_MISUSE, .rule = (char *)found->rule},
        .place = PLACE_CALL,
        .status = call->status,
    };
    finding_list_add(scan->findings, report_misuse(scan->run, call, &fault));
}

static void scan_call(struct scan *scan, const struct call *call)
{
    if (call_has(call, EFFECT_MAP) && call->status == 0)
        scan->open_maps++;
    if (call_has(call, EFFECT_UNMAP) && scan->open_maps > 0)
        scan->open_maps--;

    bool is_own = !call->restores && !call->is_added && !call_has(call, EFFECT_HOST);
    if (is_own && !id_list_has(&scan->misbound, call_value(call, MEANS_KERNEL)->object) &&
        !is_probe(scan, call) && is_new(scan, call))
        look_at(scan, call);
}

void find_misuses(const struct report *run, struct finding_list *findings)
{
    struct report subject = *run;
    subject.fault =
        (struct fault){FAULT_VIOLATION, .violation.kind = VIOLATION_MISUSE, .place = PLACE_CALL};
    SCOPED(diagnosis_context) context =
        diagnosis_context_new(&(struct diagnosis_request){.report = &subject});

    SCOPED(scan) scan = {
        .run = run,
        .context = &context,
        .findings = findings,
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .successes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .causes = g_hash_table_new(g_str_hash, g_str_equal),
    };
    note_successes(&scan);
    FOR_EACH (call, run->trace->calls)
        scan_call(&scan, *call);
}
