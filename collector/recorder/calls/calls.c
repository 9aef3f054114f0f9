#include "collector/recorder/calls/calls.h"

#include <errno.h>

#include "api/opencl/table/calls.h"
#include "collector/recorder/attachments/arguments.h"
#include "collector/recorder/attachments/host_changes.h"
#include "collector/recorder/attachments/host_writes.h"
#include "collector/recorder/attachments/peek.h"
#include "collector/recorder/attachments/programs.h"
#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/calls/callbacks.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/journal/log.h"
#include "collector/recorder/objects/bindings.h"
#include "collector/recorder/objects/devices.h"
#include "collector/recorder/objects/queues.h"
#include "collector/recorder/objects/tracking.h"

/* Where a call has the parameters that matter here, or API_NONE. */
static struct layout {
    int status;
    int event;
    int blocking;
    int callback;
    int new_handles;
    bool sets_up; /* a driver may start threads or take over signals in it */
} layouts[CALL_LIMIT];

PER_JOURNAL atomic_bool calls_have_launched;
static PER_JOURNAL atomic_bool has_awaited_launch;
static PER_JOURNAL atomic_bool has_failed_user_event;

struct course {
    const struct invocation *call;
    const struct layout *layout;
    unsigned effects;
    struct draft draft;
    bool waits;
    bool sets_up;
    bool watched;
    unsigned watch_slot;

    /* For answers that the application did not ask for. */
    cl_int status;
    cl_event event;
    cl_uint count;
};

void calls_start(void)
{
    for (int id = 0; id < api_call_count; id++) {
        const struct api_call *api = &api_calls[id];
        layouts[id] = (struct layout){
            .status = api_find_role(id, ROLE_STATUS),
            .event = api_find_role(id, ROLE_NEW_HANDLE),
            .blocking = api_find_parameter(id, "blocking"),
            .callback = api_find_role(id, ROLE_CALLBACK),
            .new_handles = api_find_role(id, ROLE_NEW_HANDLES),
            .sets_up = (api->effects & EFFECT_BUILD) || api->result_kind == OBJECT_CONTEXT ||
                       api->result_kind == OBJECT_QUEUE || id == CALL_clGetPlatformIDs ||
                       id == CALL_clGetDeviceIDs || id == CALL_clCreateSubDevices,
        };
    }
}

void calls_locate(const struct draft *draft, const void *caller)
{
    draft->record->site = sites_native(draft->thread, caller);
    if (draft->record->call != CALL_clSetKernelArg)
        draft->record->python_site = sites_python();
}

void calls_check_failure(const struct journal_record *record, bool waited)
{
    bool handles_are_live;
    {
        LOCK_SCOPE;
        handles_are_live = tracking_handles_are_live(record);
    }
    if (handles_are_live && calls_have_launched && !has_failed_user_event)
        crash_check_status(record->status, waited);
}

static uint64_t forward_unrecorded(struct thread *thread, const struct invocation *call)
{
    session.journal->lost_calls++;
    thread_leave(thread);
    return call->forward(call->words);
}

/* ---- Before the call */

static void lend_if_null(uint64_t *words, int position, void *ours)
{
    if (position != API_NONE && !words[position])
        words[position] = (uint64_t)ours;
}

static void prepare_words(struct course *course)
{
    const struct layout *layout = course->layout;
    uint64_t *words = course->call->words;

    lend_if_null(words, layout->status, &course->status);
    if (layout->new_handles != API_NONE && words[layout->new_handles])
        lend_if_null(words, layout->new_handles + 1, &course->count);
    if (layout->callback != API_NONE)
        callbacks_interpose(course->draft.record, layout->callback, words);

    /* That call must fail where it is given no event. */
    bool needs_own_event = course->call->id == CALL_clEnqueueMarker && !words[layout->event];
    course->watched = layout->event != API_NONE && !course->waits && !needs_own_event &&
                      watch_is_due(course->draft.thread, words[0]);
    if (course->watched)
        lend_if_null(words, layout->event, &course->event);
}

static void attach_inputs(struct course *course)
{
    call_id id = course->call->id;
    arguments_attach_inputs(&course->draft);
    if (id == CALL_clBuildProgram || id == CALL_clCompileProgram) {
        programs_attach_headers(&course->draft);
        programs_attach_extra_options(&course->draft);
    }
}

/* Some drivers start their workers only when they first have work. */
static bool may_set_up(const struct course *course)
{
    if (course->effects & EFFECT_LAUNCH)
        return !calls_have_launched;
    if (course->waits && calls_have_launched && !has_awaited_launch)
        return !atomic_exchange(&has_awaited_launch, true);
    return course->layout->sets_up;
}

static void begin(struct course *course)
{
    struct draft *draft = &course->draft;
    attach_inputs(course);
    calls_locate(draft, course->call->caller);
    draft_publish(draft);

    if (course->effects & EFFECT_WAIT)
        draft_begin(draft);
    else
        pause_enter(draft);

    {
        LOCK_SCOPE;
        tracking_before(draft->record);
    }

    prepare_words(course);
    if (course->effects & (EFFECT_ENQUEUE | EFFECT_WAIT))
        watch_work_begins();

    course->sets_up = may_set_up(course);
    host_changes_look(draft, course->sets_up);
    if (course->sets_up)
        crash_before_setup();
}

/* ---- After it */

static void note_result(struct course *course, uint64_t result)
{
    struct journal_record *record = course->draft.record;
    enum api_result kind = api_calls[record->call].result;
    int position = course->layout->status;

    if (kind == RESULT_STATUS)
        record->status = (cl_int)result;
    else if (kind == RESULT_OBJECT)
        record->result = result;

    /* A link alone can fail and yet give an object. */
    if (position != API_NONE && (!result || record->call == CALL_clLinkProgram))
        peek(&record->status, (const void *)course->call->words[position], sizeof record->status);
}

static void ask_about_results(struct course *course)
{
    const struct journal_record *record = course->draft.record;
    arguments_attach_outputs(&course->draft, course->call->words);

    if (course->effects & EFFECT_LAUNCH) {
        calls_have_launched = true;
    } else if (record->call == CALL_clCreateKernelsInProgram) {
        programs_attach_kernel_names(&course->draft);
    } else if (record->call == CALL_clGetDeviceIDs && record->words[clGetDeviceIDs_devices]) {
        devices_describe(*(const cl_device_id *)record->words[clGetDeviceIDs_devices]);
    } else if (api_calls[record->call].result_kind == OBJECT_CONTEXT && record->result) {
        devices_describe_context((cl_context)record->result);
    } else if (record->call == CALL_clSetUserEventStatus) {
        has_failed_user_event |= (cl_int)record->words[clSetUserEventStatus_state] < 0;
    }
}

static void commit(struct course *course)
{
    LOCK_SCOPE;
    struct journal_record *record = course->draft.record;
    bool succeeded = record->status == CL_SUCCESS;

    if (succeeded && record->call == CALL_clSetKernelArg && !bindings_set(&course->draft))
        return;
    if (succeeded || record->result)
        tracking_after(&course->draft, course->call->words);

    if (succeeded && (course->effects & EFFECT_ENQUEUE)) {
        int position = course->layout->event;
        const uint64_t *event = position == API_NONE ? NULL : (void *)record->words[position];
        const struct live_object *queue = queues_note_command(record, event ? *event : 0);
        if (course->watched) {
            record->flags |= RECORD_WATCHED;
            course->watch_slot = watch_slot(queue);
        }
    }

    if (succeeded && course->waits) {
        queues_note_wait(record);
        host_writes_after_wait();
        log_wants_tending = true;
    }
    draft_commit(&course->draft);
}

static void end(struct course *course, uint64_t result)
{
    struct draft *draft = &course->draft;
    draft_end(draft);
    note_result(course, result);

    if (course->sets_up)
        crash_after_setup();
    if (draft->record->status == CL_SUCCESS)
        ask_about_results(course);

    commit(course);
    draft_publish(draft);
    if (draft->record->flags & RECORD_WATCHED)
        watch_command(draft->record, course->call->words, course->layout->event,
                      course->watch_slot);
    else if (course->effects & (EFFECT_ENQUEUE | EFFECT_WAIT))
        watch_work_ends();
    if (!(course->effects & EFFECT_WAIT))
        pause_leave(draft->thread);

    thread_leave(draft->thread);
    if (draft->record->status != CL_SUCCESS)
        calls_check_failure(draft->record, course->waits);
}

uint64_t calls_record(struct thread *thread, const struct invocation *call)
{
    const struct layout *layout = &layouts[call->id];
    struct course course = {.call = call, .layout = layout, .effects = api_calls[call->id].effects};
    course.waits = (course.effects & EFFECT_WAIT) ||
                   (layout->blocking != API_NONE && call->words[layout->blocking]);
    int error_number = errno;

    if (course.effects & EFFECT_ENQUEUE) {
        if (log_wants_tending)
            checkpoints_tend(call->words[0]);
        host_writes_before_command(thread, call->id, call->words);
    } else if (log_wants_tending) {
        checkpoints_make_room();
    }
    if (call->id == CALL_clSetUserEventStatus)
        host_writes_before_user_event(thread);

    if (!draft_open(&course.draft, thread, call->id, call->words))
        return forward_unrecorded(thread, call);
    begin(&course);

    errno = error_number;
    uint64_t result = call->forward(call->words);
    error_number = errno;

    if (thread_is_current(thread))
        end(&course, result);
    errno = error_number;
    return result;
}
