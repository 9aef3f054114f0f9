#include "collector/recorder/calls/calls.h"

#include <errno.h>

#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/contents.h"
#include "collector/recorder/attachments/host_changes.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/attachments/programs.h"
#include "collector/recorder/attachments/results.h"
#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/calls/failure.h"
#include "collector/recorder/calls/tracking.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/journal/layouts.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/journal/peek.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/queues.h"

PER_JOURNAL atomic_bool calls_have_launched;
static PER_JOURNAL atomic_bool has_awaited_launch;

struct call_state {
    const struct invocation *call;
    const struct layout *layout;
    unsigned effects;
    struct pending_record *pending; /* apart, as to clear both at once is slow */
    bool waits;
    bool sets_up;
    bool watched;
    unsigned watch_slot;

    /* For answers that the application did not ask for. */
    int32_t status;
    uint64_t event;
    uint32_t count;
};

void calls_check_failure(const struct journal_record *record, bool waited)
{
    bool handles_are_live;
    {
        LOCK_SCOPE;
        handles_are_live = tracking_handles_are_live(record);
    }
    if (handles_are_live && calls_have_launched &&
        capture_of(record)->is_device_fault(record, waited))
        crash_report_device_fault(record->status);
    else
        failure_note(record);
}

static uint64_t forward_unrecorded(struct thread *thread, const struct invocation *call)
{
    session.journal->lost_calls++;
    thread_leave(thread);
    return call->forward(call->words);
}

/* ---- Before the call */

static void supply_if_null(uint64_t *words, int position, void *ours)
{
    if (position != API_NONE && !words[position])
        words[position] = (uint64_t)ours;
}

static void prepare_words(struct call_state *state)
{
    const struct layout *layout = state->layout;
    uint64_t *words = state->call->words;

    supply_if_null(words, layout->status, &state->status);
    if (layout->new_handles != API_NONE && words[layout->new_handles])
        supply_if_null(words, layout->new_handles + 1, &state->count);
    if (layout->callback != API_NONE && words[layout->callback])
        capture_of(state->pending->record)
            ->interpose(state->pending->record, layout->callback, words);

    state->watched = layout->event != API_NONE && !state->waits &&
                     capture_of(state->pending->record)->watch &&
                     (words[layout->event] || !layout->needs_event) &&
                     watch_is_due(state->pending->thread, words[layout->queue]);
    if (state->watched)
        supply_if_null(words, layout->event, &state->event);
}

/* Some drivers start their workers only when they first have work. */
static bool may_set_up(const struct call_state *state)
{
    if (state->effects & EFFECT_LAUNCH)
        return !calls_have_launched;
    if (state->waits && calls_have_launched && !has_awaited_launch)
        return !atomic_exchange(&has_awaited_launch, true);
    return state->layout->sets_up;
}

static void begin(struct call_state *state)
{
    struct pending_record *pending = state->pending;
    arguments_attach_inputs(pending);
    if ((state->effects & EFFECT_BUILD) && !(state->effects & EFFECT_CREATE))
        programs_attach_inputs(pending);

    /* Arguments are set too often to ask Python for its frames. */
    if (state->layout->binds_bytes && !sites_python_is_quick())
        pending->record->site = sites_native(pending->thread, state->call->caller);
    else
        calls_locate(pending, state->call->caller);
    pending_publish(pending);

    if (state->effects & EFFECT_WAIT)
        pending_begin(pending);
    else
        pause_enter(pending);

    if (state->effects & (EFFECT_RELEASE | EFFECT_FREE)) {
        LOCK_SCOPE;
        tracking_before(pending->record);
    }

    prepare_words(state);
    if (state->effects & (EFFECT_ENQUEUE | EFFECT_WAIT))
        watch_work_begins();

    state->sets_up = may_set_up(state);
    host_changes_look(pending, state->sets_up);
    if (state->sets_up)
        crash_before_setup();
}

/* ---- After it */

static void note_result(struct call_state *state, uint64_t result)
{
    struct journal_record *record = state->pending->record;
    enum api_result kind = api_calls[record->call].result;
    int position = state->layout->status;

    if (kind == RESULT_STATUS)
        record->status = (int32_t)result;
    else if (kind == RESULT_OBJECT)
        record->result = result;

    /* A link alone can fail and yet give an object. */
    if (position != API_NONE && (!result || (state->effects & EFFECT_BUILD)))
        peek(&record->status, (const void *)state->call->words[position], sizeof record->status);
}

static void note_success(struct call_state *state)
{
    failure_note_success(state->effects);
    arguments_attach_outputs(state->pending, state->call->words);
    if (state->effects & EFFECT_LAUNCH)
        calls_have_launched = true;
    else if (state->effects & (EFFECT_QUERY | EFFECT_CREATE | EFFECT_SIGNAL))
        capture_of(state->pending->record)->note_results(state->pending);
}

static void commit(struct call_state *state)
{
    LOCK_SCOPE;
    struct journal_record *record = state->pending->record;
    bool succeeded = record->status == 0;

    if (succeeded && (state->effects & EFFECT_BIND) && !bindings_set(state->pending))
        return;
    if (succeeded || record->result)
        tracking_after(state->pending, state->call->words);

    if (succeeded && (state->effects & EFFECT_ENQUEUE)) {
        int position = state->layout->event;
        const uint64_t *event = position == API_NONE ? NULL : (void *)record->words[position];
        const struct live_object *queue = queues_note_command(record, event ? *event : 0);
        if (state->watched) {
            record->flags |= RECORD_WATCHED;
            state->watch_slot = watch_slot(queue);
        }
    }

    if (succeeded && state->waits) {
        queues_note_wait(record);
        host_writes_after_wait();
        log_wants_tending = true;
    }
    pending_commit(state->pending);
    if (succeeded)
        results_note_call(state->pending, state->waits);
}

static void end(struct call_state *state, uint64_t result)
{
    struct pending_record *pending = state->pending;
    pending_end(pending);
    note_result(state, result);
    if (pending->late->data)
        contents_finish(pending);

    if (state->sets_up)
        crash_after_setup();
    if (pending->record->status == 0)
        note_success(state);

    commit(state);
    pending_publish(pending);
    if (pending->record->flags & RECORD_WATCHED)
        watch_command(pending->record, *(const uint64_t *)state->call->words[state->layout->event],
                      !pending->record->words[state->layout->event], state->watch_slot);
    else if (state->effects & (EFFECT_ENQUEUE | EFFECT_WAIT))
        watch_work_ends();
    if (!(state->effects & EFFECT_WAIT))
        pause_leave(pending->thread);

    thread_leave(pending->thread);
    if (pending->record->status != 0)
        calls_check_failure(pending->record, state->waits);
}

uint64_t calls_record(struct thread *thread, const struct invocation *call)
{
    const struct layout *layout = &layouts[call->id];
    struct pending_record pending;
    struct call_state state = {.call = call,
                               .pending = &pending,
                               .layout = layout,
                               .effects = api_calls[call->id].effects};
    state.waits = (state.effects & EFFECT_WAIT) ||
                  (layout->blocking != API_NONE && call->words[layout->blocking]);
    int error_number = errno;

    if (state.effects & EFFECT_ENQUEUE) {
        if (log_wants_tending)
            checkpoints_tend(call->words[layout->queue]);
        host_writes_before_command(thread, call->id, call->words);
    } else if (log_wants_tending) {
        checkpoints_make_room();
    }
    if (state.effects & EFFECT_SIGNAL)
        host_writes_before_user_event(thread);

    if (!pending_open(&pending, thread, call->id, call->words))
        return forward_unrecorded(thread, call);

    struct late_copy late = {0};
    pending.late = &late;
    begin(&state);

    errno = error_number;
    uint64_t result = call->forward(call->words);
    error_number = errno;

    if (thread_is_current(thread))
        end(&state, result);
    errno = error_number;
    return result;
}
