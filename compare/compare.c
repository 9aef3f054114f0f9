#include "compare/compare.h"

#include <inttypes.h>

#include "compare/mismatch_report.h"
#include "compare/plan.h"
#include "compare/read_back.h"
#include "compare/runs.h"
#include "runner/source_target.h"
#include "source/clang/reader.h"

/* ---- The session */

/* The application's own device shows its data best; the checker is too slow to run it all. */
static int fitness_as_reference(const struct device *device, const struct device_info *recorded)
{
    if (device_is_checker(device))
        return 0;
    if (device_has_driver(device, recorded))
        return 3;
    return g_strcmp0(driver_name(&device->info), driver_name(recorded)) == 0 ? 2 : 1;
}

static void choose_parties(struct session *session)
{
    const struct compare_request *request = session->request;
    const struct device_info *recorded = &request->report->device;
    const struct device *reference = request->devices->devices.items;
    FOR_EACH (device, request->devices->devices) {
        if (fitness_as_reference(device, recorded) > fitness_as_reference(reference, recorded))
            reference = device;
    }

    *list_add(&session->parties) = (struct party){reference->name, .device = reference};
    FOR_EACH (device, request->devices->devices) {
        if (device != reference)
            *list_add(&session->parties) = (struct party){device->name, .device = device};
    }

    /* The read of a mismatch holds what is expected, not what the application got. */
    if (request->report->fault.kind != FAULT_MISMATCH && trace_has_read_back(session->trace))
        *list_add(&session->parties) = (struct party){.name = APPLICATION_NAME};
}

static struct session session_new(const struct compare_request *request)
{
    struct session session = {
        .request = request,
        .trace = trace_for_comparing(request->report->trace),
        .target = g_new(struct source_target, 1),
        .latitudes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .verdicts = g_hash_table_new(NULL, NULL),
    };
    choose_parties(&session);
    session.model = model_new(session.trace);
    *session.target =
        source_target_for(session.parties.items[REFERENCE].device, NULL, request->report->trusted);
    session.reader = compiling_reader_new(session.model, session.target);
    return session;
}

static void session_clear(struct session *session)
{
    source_reader_free(session->reader);
    source_target_clear(session->target);
    g_free(session->target);
    model_free(session->model);
    trace_free(session->trace);
    g_free(session->parties.items);
    g_hash_table_unref(session->latitudes);
    g_hash_table_unref(session->verdicts);
    string_list_clear(&session->gaps);
}

static bool is_cancelled(const struct session *session)
{
    return session->request->cancel && *session->request->cancel;
}

/* ---- One batch */

static void announce(const struct batch *batch, const struct party *party)
{
    size_t count = batch->launches.count;
    g_autofree char *step =
        g_strdup_printf("running %zu launch%s on %s", count, count == 1 ? "" : "es", party->name);
    batch->session->request->listener(step);
}

/* False where the reference did not get through, so that later batches would not either. */
static bool gather_results(struct batch *batch)
{
    const struct session *session = batch->session;
    announce(batch, &session->parties.items[REFERENCE]);
    bool is_through = batch_run_reference(batch);

    for (size_t i = REFERENCE + 1; i < session->parties.count && !is_cancelled(session); i++) {
        const struct party *party = &session->parties.items[i];
        if (!party->device) {
            batch_add_read_back(batch, i);
        } else if (!party->is_too_slow) {
            announce(batch, party);
            batch_run_on(batch, i);
        }
    }
    return is_through;
}

/* Results that are the reference's share its bytes. */
static void mark_suspects(struct batch *batch)
{
    FOR_EACH (launch, batch->launches) {
        for (size_t party = 0; party < batch->session->parties.count; party++) {
            FOR_EACH (contents, launch->results[party].after)
                launch->is_suspect |=
                    contents->bytes !=
                    contents_of(&launch->results[REFERENCE].after, contents->object);
        }
    }
}

static void note_other_memory(struct session *session, const struct compared_launch *launch,
                              const struct argument_list *arguments)
{
    SCOPED(id_list) given = {0};
    FOR_EACH (numbers, *arguments)
        id_list_include(&given, numbers->whole);

    for (size_t party = REFERENCE + 1; party < session->parties.count; party++) {
        FOR_EACH (contents, launch->results[party].after) {
            if (launch->results[party].extent == EXTENT_WHOLE &&
                !id_list_has(&given, contents->object) &&
                contents->bytes != contents_of(&launch->results[REFERENCE].after, contents->object))
                session_add_gap(session,
                                "Kernel %s leaves other bytes in memory that is none of its "
                                "arguments, which was not compared.",
                                launch->launch.name);
        }
    }
}

/* True where it differs, even if no report can be made of that. */
static bool find_mismatch(struct batch *batch, const struct compared_launch *launch,
                          struct report **mismatch)
{
    struct session *session = batch->session;
    SCOPED(argument_list) arguments =
        arguments_as_numbers(session->model, session->reader, &launch->launch);
    g_autofree struct difference *differences = g_new0(struct difference, session->parties.count);
    FOR_EACH (numbers, arguments) {
        bool differs = false;
        for (size_t party = REFERENCE + 1; party < session->parties.count; party++) {
            differences[party] = difference_find(batch, launch, numbers, party);
            differs |= differences[party].count > 0;
        }
        if (differs) {
            *mismatch = mismatch_report_new(batch, launch, numbers, differences);
            return true;
        }
    }
    note_other_memory(session, launch, &arguments);
    return false;
}

/* ---- The tally */

struct tally {
    struct comparison *comparison;
    GHashTable *compared_kernels; /* by name */
    bool has_failed;
};

/* The application's results tell nothing about devices where they come from the reference's. */
static bool is_second_opinion(const struct session *session, size_t party)
{
    return session->parties.items[party].device ||
           !device_has_driver(session->parties.items[REFERENCE].device,
                              &session->request->report->device);
}

static bool has_second_result(const struct session *session, const struct compared_launch *launch)
{
    for (size_t party = REFERENCE + 1; party < session->parties.count; party++) {
        if (launch->results[party].extent != EXTENT_NONE && is_second_opinion(session, party))
            return true;
    }
    return false;
}

static void count_launch(const struct session *session, const struct compared_launch *launch,
                         struct tally *tally)
{
    struct string_list *names = &tally->comparison->parties;
    for (size_t party = 0; party < session->parties.count; party++) {
        const char *name = session->parties.items[party].name;
        if (launch->results[party].extent != EXTENT_NONE && !string_list_has(names, name))
            string_list_add(names, "%s", name);
    }

    const struct kernel_latitude *latitude =
        g_hash_table_lookup(session->latitudes, GUINT_TO_POINTER(launch->launch.kernel));
    bool was_left_out = launch->is_suspect && latitude && latitude->keeps_variables;
    if (has_second_result(session, launch) && !was_left_out) {
        tally->comparison->compared++;
        g_hash_table_add(tally->compared_kernels, (char *)launch->launch.name);
    }
}

static uint64_t count_launches(const struct model *model, uint64_t last_number, bool with_results)
{
    uint64_t count = 0;
    FOR_EACH (call, model->trace->calls) {
        bool counts = with_results ? launch_has_results(model, *call)
                                   : call_has(*call, EFFECT_LAUNCH) && (*call)->status == 0;
        count += counts && (*call)->began <= last_number ? 1 + (*call)->repeats : 0;
    }
    return count;
}

static void compare_batch(struct batch *batch, struct tally *tally)
{
    struct session *session = batch->session;
    struct comparison *comparison = tally->comparison;
    tally->has_failed = !gather_results(batch);
    mark_suspects(batch);

    FOR_EACH (launch, batch->launches) {
        bool differs = launch->is_suspect && !is_cancelled(session) &&
                       find_mismatch(batch, launch, &comparison->mismatch);
        count_launch(session, launch, tally);
        if (!differs)
            continue;

        comparison->launch =
            count_launches(session->model, launch->launch.call->began - 1, false) + 1;
        if (!comparison->mismatch)
            session_add_gap(session, "Kernel %s differs, but its launch cannot stand alone.",
                            launch->launch.name);
        tally->has_failed = true;
        return;
    }
}

static bool has_compared_all_kernels(struct session *session, const struct comparison_plan *plan,
                                     const struct tally *tally)
{
    SCOPED(string_list) left = {0};
    FOR_EACH (planned, *plan) {
        const char *name = call_kernel_name(session->trace, planned->call) ?: "";
        if (!g_hash_table_contains(tally->compared_kernels, name) && !string_list_has(&left, name))
            string_list_add(&left, "%s", name);
    }

    g_autofree char *names = string_list_in_prose(&left);
    if (left.count > 0)
        session_add_gap(session, "There is no second result for %s.", names);

    /* What the application reads back is also the work of the launches before. */
    return left.count == 0 || session->request->devices->devices.count == 1;
}

static bool has_its_data(struct session *session)
{
    const struct trace *trace = session->trace;
    if (trace->calls_before > 0)
        session_add_gap(session, "The first %" PRIu64 " calls were not kept.", trace->calls_before);
    if (launch_input_exactness(trace, 0, UINT64_MAX) != DATA_MISSING)
        return true;

    session_add_gap(session, "Data is missing from the report, and zeros stood in for it.");
    return false;
}

struct comparison compare_launches(const struct compare_request *request)
{
    SCOPED(session) session = session_new(request);
    SCOPED(comparison_plan) plan = comparison_plan_for(session.model);
    struct comparison comparison = {.launches = count_launches(session.model, UINT64_MAX, true)};
    g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
    struct tally tally = {&comparison, .compared_kernels = kernels};

    for (size_t next = 0; next < plan.count && !tally.has_failed && !is_cancelled(&session);) {
        SCOPED(batch) batch = {.session = &session};
        do
            batch_add_launch(&batch, plan.items[next++].call);
        while (next < plan.count && !plan.items[next].starts_batch);
        compare_batch(&batch, &tally);
    }

    comparison.is_conclusive = has_its_data(&session) && !tally.has_failed &&
                               !session.has_faulted && !is_cancelled(&session) &&
                               has_compared_all_kernels(&session, &plan, &tally);
    comparison.gaps = TAKE(session.gaps);
    return comparison;
}

void comparison_clear(struct comparison *comparison)
{
    g_clear_pointer(&comparison->mismatch, report_free);
    string_list_clear(&comparison->parties);
    string_list_clear(&comparison->gaps);
}
