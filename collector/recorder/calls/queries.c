#include "collector/recorder/calls/queries.h"

#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/attachments/results.h"
#include "collector/recorder/calls/failure.h"
#include "collector/recorder/calls/tracking.h"
#include "collector/recorder/objects/queues.h"

static void log_late(struct pending_record *pending, const void *caller)
{
    pending_begin(pending);
    pending_end(pending);
    calls_locate(pending, caller);
    pending_commit(pending);
}

void queries_note_poll(struct pending_record *pending, uint64_t event, bool has_ended, int status)
{
    struct thread *thread = pending->thread;
    if (!has_ended) {
        thread->shared.polled = event;
        return;
    }

    thread_leave(thread);
    if (thread->finished_event == event || !pending_open(pending, thread, CALL_hostPoll, &event))
        return;

    pending->record->status = status;
    pending_begin(pending);
    pending_end(pending);
    {
        LOCK_SCOPE;
        pending_commit(pending);
        queues_note_wait(pending->record);
        host_writes_after_wait();
        if (status == 0)
            results_note_call(pending, true);
    }

    thread->finished_event = event;
    if (status != 0)
        calls_check_failure(pending->record, true);
}

static bool names_dead_object(const struct journal_record *record)
{
    /* Events are not tracked, and a loop that polls one should take no lock. */
    if (record->word_count == 0 || api_calls[record->call].parameters[0].kind == OBJECT_EVENT)
        return false;

    LOCK_SCOPE;
    return !tracking_handles_are_live(record);
}

uint64_t queries_record(struct thread *thread, const struct invocation *call,
                        const struct query_steps *steps)
{
    struct pending_record pending;
    if (!pending_open(&pending, thread, call->id, call->words)) {
        thread_leave(thread);
        return call->forward(call->words);
    }

    if (steps && steps->attach)
        steps->attach(&pending);
    pending_publish(&pending);

    uint64_t result = call->forward(call->words);
    if (!thread_is_current(thread))
        return result;

    pending.record->status = api_calls[call->id].result == RESULT_STATUS ? (int32_t)result : 0;
    if (pending.record->status == 0) {
        failure_note_success(EFFECT_QUERY);
        if (names_dead_object(pending.record))
            log_late(&pending, call->caller);
        else if (steps)
            steps->note_answer(&pending);
        thread_leave(thread);
        return result;
    }

    arguments_attach_inputs(&pending);
    log_late(&pending, call->caller);
    thread_leave(thread);
    calls_check_failure(pending.record, false);
    return result;
}
