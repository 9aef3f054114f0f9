/*
 * Queries change nothing, and some programs make millions a second. So one is only staged, and gets
 * to the log if it fails, names a dead object, or shows the host that a command has finished.
 */
#include "api/opencl/table/calls.h"
#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/attachments/programs.h"
#include "collector/recorder/calls/calls.h"
#include "collector/recorder/calls/foreign.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/tracking.h"

static void log_late(struct draft *draft, const void *caller)
{
    draft_begin(draft);
    draft_end(draft);
    calls_locate(draft, caller);
    draft_commit(draft);
}

static void note_poll(struct draft *draft, const struct invocation *call)
{
    struct thread *thread = draft->thread;
    uint64_t event = call->words[clGetEventInfo_event];
    cl_int state = *(const cl_int *)call->words[clGetEventInfo_value];
    if (state > CL_COMPLETE) {
        thread->shared.polled = event;
        return;
    }

    thread_leave(thread);
    if (thread->finished_event == event || !draft_open(draft, thread, CALL_hostPoll, &event))
        return;

    draft->record->status = state;
    draft_begin(draft);
    draft_end(draft);
    {
        LOCK_SCOPE;
        draft_commit(draft);
        queues_note_wait(draft->record);
        host_writes_after_wait();
    }

    thread->finished_event = event;
    if (state < CL_COMPLETE)
        calls_check_failure(draft->record, true);
}

static bool names_dead_object(const struct journal_record *record)
{
    LOCK_SCOPE;
    return !tracking_handles_are_live(record);
}

/* These queries have their parameters in the same places. */
static bool asks(const struct invocation *call, call_id id, cl_uint name)
{
    return call->id == id && call->words[clGetEventInfo_name] == name &&
           call->words[clGetEventInfo_value];
}

static void note_answer(struct draft *draft, const struct invocation *call)
{
    const uint64_t *words = call->words;
    if (asks(call, CALL_clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS)) {
        note_poll(draft, call);
    } else if (names_dead_object(draft->record)) {
        log_late(draft, call->caller);
    } else if (asks(call, CALL_clGetProgramInfo, CL_PROGRAM_BINARIES)) {
        programs_keep_source((cl_program)words[clGetProgramInfo_program],
                             (unsigned char *const *)words[clGetProgramInfo_value],
                             words[clGetProgramInfo_value_size] / sizeof(char *));
    }
}

static uint64_t look_up_function(struct thread *thread, const struct invocation *call)
{
    uint64_t function = call->forward(call->words);
    const char *name = (const char *)call->words[api_find_parameter(call->id, "name")];
    thread_leave(thread);
    return function ? (uint64_t)foreign_wrap(name, (void *)function) : 0;
}

uint64_t queries_record(struct thread *thread, const struct invocation *call)
{
    struct draft draft;
    if (!draft_open(&draft, thread, call->id, call->words)) {
        thread_leave(thread);
        return call->forward(call->words);
    }

    if (asks(call, CALL_clGetProgramInfo, CL_PROGRAM_BINARIES))
        arguments_attach_binary_pointers(&draft);
    draft_publish(&draft);
    if (api_calls[call->id].result == RESULT_FUNCTION)
        return look_up_function(thread, call);

    uint64_t result = call->forward(call->words);
    if (!thread_is_current(thread))
        return result;

    draft.record->status = (cl_int)result;
    if (result == CL_SUCCESS) {
        note_answer(&draft, call);
        thread_leave(thread);
        return result;
    }

    arguments_attach_inputs(&draft);
    log_late(&draft, call->caller);
    thread_leave(thread);
    calls_check_failure(draft.record, false);
    return result;
}
