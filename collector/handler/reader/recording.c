#include "collector/handler/reader/recording.h"

#include <inttypes.h>

#include "collector/handler/reader/api_choice.h"
#include "collector/handler/reader/changes.h"
#include "collector/handler/reader/decode.h"
#include "collector/handler/reader/decoder.h"
#include "collector/handler/reader/fed_writes.h"
#include "collector/handler/reader/finish.h"
#include "collector/handler/reader/handles.h"
#include "collector/handler/reader/late_inputs.h"
#include "collector/handler/reader/late_reads.h"
#include "collector/handler/reader/regions.h"
#include "collector/handler/reader/restore.h"
#include "collector/handler/reader/unseen_calls.h"
#include "collector/handler/reader/window.h"

int recording_blocked_thread(const struct journal_file *file)
{
    return records_blocked_thread(file);
}

static const struct call *find_recorded_call(const struct reading *reading, uint64_t began)
{
    FOR_EACH (step, reading->steps) {
        if (step->record && !step->call->restores && step->record->began == began)
            return step->call;
    }
    return NULL;
}

static void find_thread_calls(const struct reading *reading, struct inflight_calls *inflight)
{
    if (reading->request->failed_call) {
        inflight->previous = find_recorded_call(reading, reading->request->failed_call);
        return;
    }

    FOR_EACH (step, reading->steps) {
        const struct journal_record *record = step->record;
        if (!record || step->call->restores || record->thread != reading->records->thread)
            continue;

        if (record == reading->records->in_flight)
            inflight->in_flight = step->call;
        else if (record->ended && !(record->flags & RECORD_STAND_IN))
            inflight->previous = step->call;
    }
}

/* It goes before the first call that was made during the exit, or else at the end. */
static void add_exit(struct reading *reading)
{
    const struct call *last = NULL;
    FOR_EACH (step, reading->steps) {
        if (!step->record || step->call->restores)
            continue;
        if (step->record->flags & RECORD_EXITING)
            break;
        last = step->call;
    }

    /* The thread that exits is in no call. */
    uint32_t thread = last && last->ended && !last->callback ? last->thread : 0;
    reading_add(reading, CALL_hostExit, (last ? last->began : 0) + 2, thread);
}

/* ---- The device */

/* That of the queue at fault, else of the last queue or context that was made. */
static const struct journal_device *find_device(const struct reading *reading,
                                                const struct inflight_calls *inflight)
{
    const struct call *at_fault = inflight->latest_launch ?: inflight->in_flight ?: inflight->previous;
    uint32_t queue = at_fault ? call_value(at_fault, MEANS_QUEUE)->object : 0;
    const struct journal_device *found = reading_api_device(reading);

    FOR_EACH (item, reading->trace->calls) {
        const struct call *call = *item;
        enum object_kind kind = call_api(call)->result_kind;
        if (kind != OBJECT_QUEUE && kind != OBJECT_CONTEXT)
            continue;

        found = reading_device(reading, call) ?: found;
        if (queue && call->result.object == queue)
            break;
    }
    return found;
}

static struct device_info describe_device(const struct journal_device *device)
{
    return (struct device_info){
        .api = MIN(device->api, API_ID_COUNT - 1),
        .platform = JOURNAL_TEXT(device->platform),
        .platform_version = JOURNAL_TEXT(device->platform_version),
        .name = JOURNAL_TEXT(device->name),
        .version = JOURNAL_TEXT(device->version),
        .driver_version = JOURNAL_TEXT(device->driver_version),
        .type = JOURNAL_TEXT(device->type),
        .extensions = JOURNAL_TEXT(device->extensions),
        .local_memory_size = device->local_memory_size,
        .max_work_group_size = device->max_work_group_size,
        .max_allocation_size = device->max_allocation_size,
    };
}

/* ---- Notes */

static void note_journal(struct reading *reading)
{
    const struct records *records = reading->records;
    const struct journal *journal = reading->file->journal;

    if (records->damaged)
        reading_note(reading, "The application damaged the journal, so calls are missing.");
    if (journal->lost_calls > 0)
        reading_note(reading,
                     "%" PRIu32 " calls were not recorded for lack of room: raise "
                     "CRASHTOOL_BUDGET.",
                     journal->lost_calls);
    if (journal->flags & JOURNAL_NO_DATA)
        reading_note(reading, "Buffer contents and scalar arguments were not recorded; a replay "
                              "has zeros for them.");
    if (journal->flags & JOURNAL_HOST_WRITES_MISSED)
        reading_note(reading, "What the host stored straight into memory that kernels use may be "
                              "missing: record with --exact to have it.");

    if (records->starts_at_checkpoint)
        reading_note(reading, "The trace starts at a checkpoint, after %" PRIu64 " calls.",
                     records->calls_before);
    if (records->checkpoint_lacks_callbacks)
        reading_note(reading, "Callbacks from before the checkpoint were still to come. A replay "
                              "does not register them, and makes their calls on a thread.");
    if (!records->checkpoint_is_sealed || records->checkpoint_is_hasty)
        reading_note(reading, "Commands from before the checkpoint may still have been running, "
                              "so the trace may lack the one at fault: raise CRASHTOOL_BUDGET.");
}

static void note_contents(struct reading *reading)
{
    uint64_t bytes[DATA_MISSING + 1] = {0};
    FOR_EACH (item, reading->trace->calls) {
        int position = api_find_role((*item)->id, ROLE_READ_POINTER);
        const struct value *value = position == API_NONE ? NULL : &(*item)->arguments[position];
        if (value && value->kind == VALUE_POINTER)
            bytes[value->exactness] += value->size * (1 + (*item)->repeats);
    }

    if (bytes[DATA_INEXACT] + bytes[DATA_READ_LATE] + bytes[DATA_MISSING] > 0)
        reading_note(reading,
                     "Of the bytes given to the driver, %" PRIu64 " are exact, %" PRIu64
                     " inexact, %" PRIu64 " were read after the fault and %" PRIu64
                     " are missing. Record with --exact or a larger CRASHTOOL_BUDGET for more.",
                     bytes[DATA_EXACT], bytes[DATA_INEXACT], bytes[DATA_READ_LATE],
                     bytes[DATA_MISSING]);
}

static void note_unreplayable(struct reading *reading)
{
    SCOPED(string_list) names = {0};
    FOR_EACH (item, reading->trace->calls) {
        const struct call *call = *item;
        if (!call_has(call, EFFECT_UNREPLAYABLE))
            continue;

        g_autofree char *foreign = value_text(call_value(call, MEANS_NAME));
        const char *name = foreign ?: call_api(call)->name;
        if (!string_list_has(&names, name))
            string_list_add(&names, "%s", name);
    }

    if (names.count > 0) {
        g_autofree char *list = string_list_in_prose(&names);
        reading_note(reading, "The application called %s, which a replay cannot do.", list);
    }
}

/* ---- All of it */

static void reading_clear(struct reading *reading)
{
    g_free(reading->steps.items);
    g_free(reading->gaps.items);
    g_hash_table_unref(reading->storage);
    handles_free(reading->handles);
}

static void make_trace(struct reading *reading, const struct stack *stack,
                       struct inflight_calls *inflight)
{
    decode_records(reading, &reading->records->restores, true);
    restore_states(reading);
    decode_records(reading, &reading->records->calls, false);
    restore_prune(reading);
    api_decoders[reading->api]->find_sources(reading);

    reading_index(reading);
    window_find(reading, inflight);
    late_reads_fill(reading);
    fed_writes_find(reading);
    regions_place(reading);
    late_inputs_add(reading, stack);
    regions_note_lost(reading, inflight);
    reading_drop_index(reading);
    if (reading->file->journal->crash.exiting && !reading->request->has_no_fault)
        add_exit(reading);

    find_thread_calls(reading, inflight);
    changes_add_first(reading);
    finish_trace(reading, inflight);
    unseen_calls_mark(reading, inflight);
    reading->trace->calls_before = reading->records->calls_before;
}

void recording_read(const struct recording_request *request, struct report *report,
                    struct inflight_calls *inflight)
{
    const struct journal_file *file = request->file;
    bool hangs = report->fault.kind == FAULT_HANG;
    int thread_id = request->thread_id ?: (hangs ? records_blocked_thread(file) : 0);

    SCOPED(records) records = records_gather(file, thread_id, hangs);
    SCOPED(reading) reading = {
        .request = request,
        .file = file,
        .records = &records,
        .trace = report->trace,
        .notes = &report->notes,
        .storage = g_hash_table_new(NULL, NULL),
        .handles = handles_new(),
    };

    *inflight = (struct inflight_calls){.trace = report->trace};
    reading.api = api_at_fault(&reading, report_stack(report));
    note_journal(&reading);
    make_trace(&reading, report_stack(report), inflight);
    note_unreplayable(&reading);

    bool has_data = !(file->journal->flags & JOURNAL_NO_DATA);
    if (has_data)
        note_contents(&reading);
    report->content = has_data ? CONTENT_DATA : CONTENT_SOURCE;

    device_info_clear(&report->device);
    report->device = describe_device(find_device(&reading, inflight));
}
