#include "api/cuda/ptx/driver/state.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

GRecMutex driver_lock;

static _Atomic int fault;
static _Atomic bool is_told;
static bool is_child;
static __thread char *last_lack;

static void note_fork(void)
{
    is_child = true;
}

int state_start(void)
{
    static _Atomic bool is_started;
    if (!atomic_exchange(&is_started, true))
        pthread_atfork(NULL, NULL, note_fork);
    return is_child ? CODE_CUDA_ERROR_NOT_INITIALIZED : 0;
}

void state_note_fault(int status)
{
    fault = status;
}

void state_forget_fault(void)
{
    fault = 0;
    is_told = false;
}

bool state_has_faulted(void)
{
    return fault != 0;
}

int state_after_waiting(void)
{
    LOCK_DRIVER;
    is_told = fault != 0;
    return state_without_waiting();
}

int state_without_waiting(void)
{
    return is_child ? CODE_CUDA_ERROR_NOT_INITIALIZED : is_told ? fault : 0;
}

int state_lack(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(last_lack);
    last_lack = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    fprintf(stderr, "crashtool: the device ptx %s\n", last_lack);
    return CODE_CUDA_ERROR_NOT_SUPPORTED;
}

/* What the thread's last call that gave CUDA_ERROR_NOT_SUPPORTED lacked. */
EXPORT(ptxLastLack, const char **lack)
{
    *lack = last_lack;
    return 0;
}

EXPORT(cuGetErrorName, int status, const char **name)
{
    static const struct {
        int number;
        const char *name;
    } statuses[] = {
#define STATUS(name, number) {number, #name},
#include "api/cuda/table/statuses.def"
    };

    *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        if (statuses[i].number == status)
            *name = statuses[i].name;
    }
    return *name ? 0 : CODE_CUDA_ERROR_INVALID_VALUE;
}
ALSO(cuGetErrorName, cuGetErrorString)
