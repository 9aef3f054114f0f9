#include "runner/worker/actions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "api/opencl/table/types.h"
#include "core/trace/float_mode.h"
#include "process/processes.h"
#include "runner/worker/executor.h"
#include "runner/worker/loaded_script.h"

enum {
    FIRST_POLL_MICROSECONDS = 8,
    LONGEST_POLL_MICROSECONDS = 1000,
    SETTLE_MICROSECONDS = 20 * 1000,
    SETTLE_QUIET_LOOKS = 3,
    SETTLE_MOST_LOOKS = 1000,
};

/* ---- The worker's own actions. Like OpenCL's, each gives a status. */

static int copy(char *to, const char *from, size_t count, size_t size)
{
    if (to) {
        memcpy(to, from, count);
        memset(to + count, 0, size - count);
    }
    return CL_SUCCESS;
}

static int store(void *to, uint64_t word)
{
    memcpy(to, &word, sizeof word);
    return CL_SUCCESS;
}

static int allow(void *pages, size_t size)
{
    if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0)
        stage_fail("there is not enough memory for the trace's host regions");
    return CL_SUCCESS;
}

static int forbid(void *pages, size_t size)
{
    if (mprotect(pages, size, PROT_NONE) != 0)
        stage_fail("the trace needs more guard pages than a process may have");
    return CL_SUCCESS;
}

static int poll_event(cl_event event)
{
    for (int rest = FIRST_POLL_MICROSECONDS;; rest = MIN(2 * rest, LONGEST_POLL_MICROSECONDS)) {
        cl_int state = CL_COMPLETE;
        cl_int status =
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (status != CL_SUCCESS || state <= CL_COMPLETE)
            return status != CL_SUCCESS ? status : state;
        usleep(rest);
    }
}

static int begin_exit(void)
{
    stage.progress->exiting = true;
    exit(EXIT_SUCCESS);
}

void action_settle(void)
{
    int quiet = 0;
    for (int looks = 0; quiet < SETTLE_QUIET_LOOKS && looks < SETTLE_MOST_LOOKS; looks++) {
        usleep(SETTLE_MICROSECONDS);
        SCOPED(process_list) family = process_family(getpid());
        quiet = family.count > 1 || process_is_busy(getpid(), gettid()) ? 0 : quiet + 1;
    }
}

static int settle(void)
{
    action_settle();
    return CL_SUCCESS;
}

static int mark(uint64_t call_number)
{
    fprintf(stderr, LAUNCH_MARK "%" PRIu64 "\n", call_number);
    return CL_SUCCESS;
}

static int pause_for_debugger(void)
{
    return raise(PAUSE_SIGNAL);
}

static int change_setting(const char *name, const char *value)
{
    if (value ? setenv(name, value, true) : unsetenv(name))
        stage_fail("cannot change a driver's setting");
    return CL_SUCCESS;
}

static int change_float_mode(uint32_t mode)
{
    float_mode_set(mode);
    return CL_SUCCESS;
}

/* The parent only stays to end as its child does. */
static int go_on_in_child(void)
{
    pid_t child = fork();
    if (child < 0)
        stage_fail("cannot fork as the application did");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, stage.supervisor);
        stage.progress->forked_child = getpid();
        return CL_SUCCESS;
    }

    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
}

/* No call tells how Oclgrind numbers a buffer. Its size, next to that, shows the layout is this. */
static int locate(uint64_t *to, const void *buffer, size_t size)
{
    const struct {
        void *dispatch;
        cl_context context;
        cl_mem parent;
        size_t address;
        size_t size;
    } *inside = buffer;

    if (inside && inside->size == size)
        *to = inside->address;
    return CL_SUCCESS;
}

/* ---- Calling */

/* Every parameter is an integer or a pointer, which Linux's 64-bit conventions pass as a word. */
typedef uint64_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

#define ANY(function) ((any_function *)(void (*)(void))(function))

/* clang-format off */
static any_function *const functions[ACTION_COUNT] = {
#define API_CALL(name, ...) [CALL_##name] = ANY(name),
#include "api/opencl/table/calls.def"
    [ACTION_COPY] = ANY(copy),
    [ACTION_STORE] = ANY(store),
    [ACTION_ALLOW] = ANY(allow),
    [ACTION_FORBID] = ANY(forbid),
    [ACTION_POLL] = ANY(poll_event),
    [ACTION_EXIT] = ANY(begin_exit),
    [ACTION_SETTLE] = ANY(settle),
    [ACTION_MARK] = ANY(mark),
    [ACTION_LOCATE] = ANY(locate),
    [ACTION_PAUSE] = ANY(pause_for_debugger),
    [ACTION_SETTING] = ANY(change_setting),
    [ACTION_FLOAT_MODE] = ANY(change_float_mode),
    [ACTION_FORK] = ANY(go_on_in_child),
};
/* clang-format on */

static word resolve(const struct operand *operand, cl_int *status)
{
    switch (operand->kind) {
    case OPERAND_SLOT:
        return stage.slots[operand->slot] ? stage.slots[operand->slot] + operand->number : 0;
    case OPERAND_SLOT_ADDRESS:
        return (word)&stage.slots[operand->slot];
    case OPERAND_DATA:
        return (word)stage.script + operand->number;
    case OPERAND_ARENA:
        return (word)stage.arena + operand->number;
    case OPERAND_CONTENTS:
        return (word)stage.contents + operand->number;
    case OPERAND_STATUS:
        return (word)status;
    case OPERAND_CALLBACK:
        return performance_callback((enum api_callback)operand->number);
    default:
        return operand->number;
    }
}

static void keep_build_log(word program)
{
    size_t size = 0;
    cl_device_id device = (cl_device_id)stage.slots[SLOT_DEVICE];
    if (program)
        clGetProgramBuildInfo((cl_program)program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

    g_autofree char *log = g_malloc0(size + 1);
    if (size)
        clGetProgramBuildInfo((cl_program)program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    g_strlcat(stage.progress->text, log, sizeof stage.progress->text);
}

static bool is_build_failure(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS;
}

int action_perform(const struct step *step)
{
    cl_int status = CL_SUCCESS;
    word w[API_MAX_PARAMETERS] = {0};
    const struct operand *operands = (const struct operand *)(stage.script + step->operands);
    for (int i = 0; i < step->operand_count; i++)
        w[i] = resolve(&operands[i], &status);

    word result = functions[step->action](w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8],
                                          w[9], w[10], w[11], w[12], w[13]);
    if (step->action >= api_call_count)
        return (cl_int)result;

    const struct api_call *api = &api_calls[step->action];
    if (api->result == RESULT_STATUS)
        status = (cl_int)result;
    if (api->result == RESULT_OBJECT)
        stage.slots[step->result_slot] = result;
    if (step->action == CALL_clSVMAlloc && !result && step->result_slot != SLOT_UNUSED)
        status = CL_MEM_OBJECT_ALLOCATION_FAILURE;

    if ((api->effects & EFFECT_BUILD) && is_build_failure(status))
        keep_build_log(api->result == RESULT_OBJECT ? result : w[0]);
    return status;
}
