#include "runner/worker/actions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "core/trace/float_mode.h"
#include "process/processes.h"
#include "runner/worker/loaded_script.h"

enum {
    SETTLE_MICROSECONDS = 20 * 1000,
    SETTLE_QUIET_LOOKS = 3,
    SETTLE_MOST_LOOKS = 1000,
};

/* ---- The worker's own actions. Like an API's calls, each gives a status. */

static int copy(char *to, const char *from, size_t count, size_t size)
{
    if (to) {
        memcpy(to, from, count);
        memset(to + count, 0, size - count);
    }
    return 0;
}

static int store(void *to, word value)
{
    memcpy(to, &value, sizeof value);
    return 0;
}

static int allow(void *pages, size_t size)
{
    if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0)
        worker_fail("there is not enough memory for the trace's host regions");
    return 0;
}

static int forbid(void *pages, size_t size)
{
    if (mprotect(pages, size, PROT_NONE) != 0)
        worker_fail("the trace needs more guard pages than a process may have");
    return 0;
}

static int begin_exit(void)
{
    loaded.progress->exiting = true;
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
    return 0;
}

static int mark(uint64_t call_number)
{
    fprintf(stderr, LAUNCH_MARK "%" PRIu64 "\n", call_number);
    return 0;
}

static int pause_for_debugger(void)
{
    return raise(PAUSE_SIGNAL);
}

static int change_setting(const char *name, const char *value)
{
    if (value ? setenv(name, value, true) : unsetenv(name))
        worker_fail("cannot change a driver's setting");
    return 0;
}

static int change_float_mode(uint32_t mode)
{
    float_mode_set(mode);
    return 0;
}

/* The parent only stays to end as its child does. */
static int go_on_in_child(void)
{
    pid_t child = fork();
    if (child < 0)
        worker_fail("cannot fork as the application did");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, loaded.supervisor);
        loaded.progress->forked_child = getpid();
        return 0;
    }

    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
}

/* ---- Calling */

/* clang-format off */
static any_function *const functions[ACTION_COUNT] = {
    [ACTION_COPY] = ANY_FUNCTION(copy),
    [ACTION_STORE] = ANY_FUNCTION(store),
    [ACTION_ALLOW] = ANY_FUNCTION(allow),
    [ACTION_FORBID] = ANY_FUNCTION(forbid),
    [ACTION_EXIT] = ANY_FUNCTION(begin_exit),
    [ACTION_SETTLE] = ANY_FUNCTION(settle),
    [ACTION_MARK] = ANY_FUNCTION(mark),
    [ACTION_PAUSE] = ANY_FUNCTION(pause_for_debugger),
    [ACTION_SETTING] = ANY_FUNCTION(change_setting),
    [ACTION_FLOAT_MODE] = ANY_FUNCTION(change_float_mode),
    [ACTION_FORK] = ANY_FUNCTION(go_on_in_child),
};
/* clang-format on */

static word resolve(const struct operand *operand, int *status)
{
    switch (operand->kind) {
    case OPERAND_SLOT:
        return loaded.slots[operand->slot] ? loaded.slots[operand->slot] + operand->number : 0;
    case OPERAND_SLOT_ADDRESS:
        return (word)&loaded.slots[operand->slot];
    case OPERAND_DATA:
        return (word)loaded.script + operand->number;
    case OPERAND_ARENA:
        return (word)loaded.arena + operand->number;
    case OPERAND_CONTENTS:
        return (word)loaded.contents + operand->number;
    case OPERAND_STATUS:
        return (word)status;
    case OPERAND_CALLBACK:
        return loaded.api->callback((enum api_callback)operand->number);
    default:
        return operand->number;
    }
}

int action_perform(const struct step *step)
{
    int status = 0;
    word w[API_MAX_PARAMETERS] = {0};
    const struct operand *operands = (const struct operand *)(loaded.script + step->operands);
    for (int i = 0; i < step->operand_count; i++)
        w[i] = resolve(&operands[i], &status);

    any_function *function = functions[step->action] ?: loaded.api->functions[step->action];
    word result = function(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                           w[12], w[13]);
    if (step->action >= api_call_count)
        return (int)result;

    const struct api_call *api = &api_calls[step->action];
    if (api->result == RESULT_STATUS)
        status = (int)result;
    if (api->result == RESULT_OBJECT)
        loaded.slots[step->result_slot] = result;
    return loaded.api->finish_call(step, w, result, status);
}
