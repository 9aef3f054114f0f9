#include "api/cuda/capture/hooks.h"

#include "collector/recorder/calls/foreign.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/journal/layouts.h"

struct row_call {
    uint64_t words[API_MAX_PARAMETERS]; /* first, as a forwarder is given only these */
    call_id id;
    const struct driver_call *pending; /* NULL once it has been made */
    uint64_t result;
    int status;
};

static uint64_t forward_row(const uint64_t *words)
{
    struct row_call *row = (struct row_call *)words;
    bool makes_object = api_calls[row->id].result == RESULT_OBJECT;
    if (row->pending) {
        row->status = forward(row->pending);
        row->result = makes_object ? stored_by(row->pending, 0, row->status) : 0;
    }

    int position = layouts[row->id].status;
    if (position != API_NONE && words[position])
        *(int *)words[position] = row->status;
    return makes_object ? row->result : (uint64_t)row->status;
}

/* Recording a row leaves the thread, and one call may have several. */
static int record(struct driver_call *call, struct row_call *row, const uint64_t *words)
{
    memcpy(row->words, words, sizeof row->words);
    if (!thread_is_current(call->thread))
        return row->pending ? forward(call) : row->status;

    calls_record(call->thread,
                 &(struct invocation){row->id, row->words, forward_row, call->caller});
    if (thread_is_current(call->thread))
        call->thread->nesting.wrapper = call->frame;
    return row->status;
}

int record_around(struct driver_call *call, call_id id, const uint64_t *words)
{
    return record(call, &(struct row_call){.id = id, .pending = call}, words);
}

int record_done(struct driver_call *call, call_id id, const uint64_t *words, uint64_t result,
                int status)
{
    return record(call, &(struct row_call){.id = id, .result = result, .status = status}, words);
}

void record_foreign(struct driver_call *call, const char *name)
{
    foreign_note(call->thread, name, call->caller);
}

int notice_fault(int status)
{
    if (cuda_status_is_sticky(status) && calls_have_launched)
        crash_report_device_fault(status);
    return status;
}

bool is_live(uint64_t handle, enum object_kind kind)
{
    LOCK_SCOPE;
    return objects_find_live(handle, kind) != NULL;
}

int hook_notice(struct driver_call *call)
{
    return notice_fault(forward(call));
}

int hook_foreign(struct driver_call *call)
{
    int status = forward(call);
    if (status == 0)
        record_foreign(call, call->entry->base);
    return notice_fault(status);
}
