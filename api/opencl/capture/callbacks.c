#include "api/opencl/capture/callbacks.h"

#include "api/opencl/capture/device_faults.h"
#include "collector/recorder/calls/start.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/objects/callbacks.h"

static void CL_CALLBACK on_context_error(const char *message, const void *details, size_t size,
                                         void *registration)
{
    if (message)
        crash_note_device_message(message);

    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((context_error_callback)visit.registration.function)(message, details, size,
                                                          visit.registration.user_data);
}

static void CL_CALLBACK on_context(cl_context context, void *registration)
{
    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((context_callback)visit.registration.function)(context, visit.registration.user_data);
}

static void CL_CALLBACK on_mem(cl_mem mem, void *registration)
{
    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((mem_callback)visit.registration.function)(mem, visit.registration.user_data);
}

/* Some drivers call this once for each device. */
static void CL_CALLBACK on_program(cl_program program, void *registration)
{
    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((program_callback)visit.registration.function)(program, visit.registration.user_data);
}

static void CL_CALLBACK on_event(cl_event event, cl_int state, void *registration)
{
    device_faults_check_state(state);

    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((event_callback)visit.registration.function)(event, state, visit.registration.user_data);
}

static void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void **pointers,
                                    void *registration)
{
    SCOPED_VISIT visit = callback_enter(recorder_thread(), registration);
    ((svm_free_callback)visit.registration.function)(queue, count, pointers,
                                                     visit.registration.user_data);
}

void callbacks_interpose(const struct journal_record *record, int position, uint64_t *words)
{
    static const void *const ours[] = {
        [CALLBACK_CONTEXT_ERROR] = on_context_error,
        [CALLBACK_CONTEXT] = on_context,
        [CALLBACK_MEM] = on_mem,
        [CALLBACK_PROGRAM] = on_program,
        [CALLBACK_EVENT] = on_event,
        [CALLBACK_SVM_FREE] = on_svm_free,
    };

    enum api_callback signature = api_calls[record->call].parameters[position].callback;
    struct registration *registration = callbacks_register(&(struct registration){
        .function = (void (*)(void))words[position],
        .user_data = (void *)words[position + 1],
        .number = record->began,
        .comes_once = signature != CALLBACK_CONTEXT_ERROR && signature != CALLBACK_PROGRAM,
    });
    if (registration) {
        words[position] = (uint64_t)ours[signature];
        words[position + 1] = (uint64_t)registration;
    }
}

static void CL_CALLBACK on_watched(cl_event event, cl_int state, void *ticket)
{
    (void)event;
    watch_note_end((uint64_t)ticket, state == CL_COMPLETE);
}

bool callbacks_watch(uint64_t event, uint64_t ticket, bool is_ours)
{
    bool is_set = driver.clSetEventCallback &&
                  driver.clSetEventCallback((cl_event)event, CL_COMPLETE, on_watched,
                                            (void *)ticket) == CL_SUCCESS;
    if (is_ours)
        driver.clReleaseEvent((cl_event)event);
    return is_set;
}
