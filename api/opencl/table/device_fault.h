/* Which error codes mean that a kernel faulted on a device, for a capture and a replay alike. */
#pragma once

#include "core/trace/table.h"

enum {
    STATUS_NO_DEVICE_MEMORY = -4,
    STATUS_OUT_OF_RESOURCES = -5,
    STATUS_NO_HOST_MEMORY = -6,
    STATUS_AWAITED_EVENT_FAILED = -14,
    STATUS_INVALID_QUEUE = -36,
    STATUS_INVALID_EVENT = -58,
    STATUS_BELOW_CORE = -100,
    STATUS_FIRST_OF_EXTENSIONS = -1000,
    STATUS_BELOW_EXTENSIONS = -1200,
    STATUS_NVIDIA_ILLEGAL_ACCESS = -9999,
};

enum status_source {
    STATUS_OF_CALL,
    STATUS_OF_WAIT,  /* a call that waited for commands */
    STATUS_OF_EVENT, /* a command's execution status */
};

static inline enum status_source status_source_of(call_id id, bool waited)
{
    if (id == CALL_hostPoll)
        return STATUS_OF_EVENT;
    return waited ? STATUS_OF_WAIT : STATUS_OF_CALL;
}

/* In no specification, as is the -777 of Intel's GPUs. */
static inline bool status_is_vendors(int status)
{
    return status <= STATUS_BELOW_EXTENSIONS ||
           (status <= STATUS_BELOW_CORE && status > STATUS_FIRST_OF_EXTENSIONS);
}

/*
 * For a call whose handles were all live, made after a launch was accepted. Where nothing waits, a
 * lack of resources is a refusal, which the application may well handle. A command may end with
 * any negative code.
 */
static inline bool status_is_device_fault(int status, enum status_source source)
{
    if (source == STATUS_OF_CALL)
        return status == STATUS_NVIDIA_ILLEGAL_ACCESS;
    if (source == STATUS_OF_EVENT)
        return status < 0 && status != STATUS_NO_DEVICE_MEMORY && status != STATUS_NO_HOST_MEMORY &&
               status != STATUS_INVALID_EVENT;
    return status == STATUS_OUT_OF_RESOURCES || status == STATUS_INVALID_QUEUE ||
           status == STATUS_AWAITED_EVENT_FAILED || status_is_vendors(status);
}

/* Of those codes, the ones that commands behind a cancelled user event give, besides its own. */
static inline bool status_may_follow_cancellation(int status)
{
    return status != STATUS_OUT_OF_RESOURCES && status != STATUS_INVALID_QUEUE &&
           !status_is_vendors(status);
}
