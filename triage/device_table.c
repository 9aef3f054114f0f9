#include "triage/device_table.h"

#include "core/base/files.h"
#include "core/model/model.h"
#include "db/findings.h"
#include "db/found_launch.h"
#include "runner/devices/drivers.h"

enum {
    SOURCE_LIMIT = 64 << 20
};

static struct error *load_reproducer(struct db *db, const char *id, struct trace **trace)
{
    SCOPED(findings) findings = {0};
    TRY(db_load_findings(db, id, &findings));
    if (!findings.reproducer)
        return error_new(ERROR_NOT_FOUND,
                         "report %s has no reproducer; run `crashtool minimize %s`", id, id);
    *trace = g_steal_pointer(&findings.reproducer);
    return NULL;
}

static uint32_t kernel_unit(const struct trace *trace, const struct call *call)
{
    AUTO(model) model = model_new(trace);
    uint32_t program = model_object(model, call_value(call, MEANS_KERNEL)->object)->parent;
    return model_defining_unit(model, program, call_kernel_name(trace, call));
}

/* That of the call at fault, else of the last kernel that was launched, else the only one; or 0. */
static uint32_t faulting_program(const struct trace *trace, const struct fault *fault)
{
    const struct call *call = trace_call(trace, fault->call_number);
    if (call && call_value(call, MEANS_PROGRAM)->object)
        return call_value(call, MEANS_PROGRAM)->object;

    if (call && call_kernel_name(trace, call))
        return kernel_unit(trace, call);
    for (size_t i = trace->calls.count; i-- > 0;) {
        call = trace->calls.items[i];
        if (call_has(call, EFFECT_LAUNCH) && call_kernel_name(trace, call))
            return kernel_unit(trace, call);
    }

    SCOPED(program_list) programs = trace_source_programs(trace);
    return programs.count == 1 ? programs.items[0] : 0;
}

static struct error *replace_source(struct trace *trace, const struct fault *fault,
                                    const char *path)
{
    g_autoptr(GBytes) text = NULL;
    TRY(file_read(path, SOURCE_LIMIT, &text));

    uint32_t program = faulting_program(trace, fault);
    SCOPED(source) recorded = program_source(trace, program);
    if (!recorded.text)
        return error_new(ERROR_NOT_FOUND,
                         "--source needs a fault in a program whose source was recorded");

    /* The new text will have the same #include lines, so the recorded headers stay. */
    typeof(trace->headers) headers = TAKE(trace->headers);
    program_set_source(trace, program, g_bytes_get_data(text, NULL) ?: "");
    trace->headers = headers;
    return NULL;
}

struct error *replay_plan_make(struct db *db, const struct report *report,
                               const struct replay_changes *changes, struct replay_plan *plan)
{
    TRY(settings_check(changes->environment));
    TRY(replay_check(report));

    AUTO(trace) trace = NULL;
    if (changes->use_reproducer)
        TRY(load_reproducer(db, report->id, &trace));
    if (changes->source_file) {
        trace = trace ?: trace_copy(report->trace);
        TRY(replace_source(trace, &report->fault, changes->source_file));
    }

    struct replay_options options = replay_options_for(report);
    options.build_options = changes->build_options;
    options.environment = changes->environment;
    options.guard_buffers |= changes->guard_buffers;
    options.hang_timeout = changes->timeout;
    options.time_limit = changes->timeout > 0 ? G_MAXDOUBLE : 0;

    bool is_changed =
        trace || changes->build_options || changes->environment || changes->guard_buffers;
    *plan = (struct replay_plan){report, g_steal_pointer(&trace), options, is_changed,
                                 changes->use_reproducer};
    return NULL;
}

void replay_plan_clear(struct replay_plan *plan)
{
    g_clear_pointer(&plan->trace, trace_free);
}

static struct error *find_proof(struct db *db, const struct replay_plan *plan, enum proof *proof)
{
    SCOPED(findings) findings = {0};
    TRY(db_load_findings(db, plan->report->id, &findings));

    bool was_reproduced = findings.reproducer != NULL;
    FOR_EACH (row, findings.replays.rows)
        was_reproduced |= row->outcome == OUTCOME_REPRODUCED;

    *proof = was_reproduced ? PROOF_STORED : PROOF_NONE;
    if (plan->is_reproducer)
        *proof = PROOF_CURRENT;
    return NULL;
}

struct error *device_table_add(struct db *db, const struct replay_plan *plan,
                               const struct device *device, int runs, struct replay_table *table)
{
    struct replay_request request = {plan->report, plan->trace, &plan->options, .runs = runs};
    TRY(find_proof(db, plan, &request.proof));

    struct replay *row = list_add(&table->rows);
    SCOPED(replay_result) telling = {0};
    *row = replay_on_device(&request, device, &telling);

    if (plan->options.cancel && *plan->options.cancel)
        return error_new(ERROR_FAILED, "the replay was interrupted");
    if (plan->is_changed)
        return NULL;

    bool has_found_launch = row->hits > 0 && !plan->trace && !telling.fault.earliest_call_number;
    if (has_found_launch)
        TRY(db_name_found_launch(db, plan->report->id, telling.fault.call_number));
    return db_save_replay(db, plan->report->id, row);
}
