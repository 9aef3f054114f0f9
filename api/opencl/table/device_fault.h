/* Which error codes mean that a kernel faulted on a device, for a capture and a replay alike. */
#pragma once

#include "core/trace/table.h"

enum {
    STATUS_OUT_OF_RESOURCES = -5,
    STATUS_AWAITED_EVENT_FAILED = -14,
    STATUS_INVALID_QUEUE = -36,
    STATUS_NVIDIA_ILLEGAL_ACCESS = -9999,
};

/*
 * For a call whose handles were all live, made after a launch was accepted. `waited` says that it
 * waited for commands, or that `status` is a command's execution status. Elsewhere a lack of
 * resources is a refusal, which the application may well handle.
 */
static inline bool status_is_device_fault(int status, bool waited)
{
    if (status == STATUS_NVIDIA_ILLEGAL_ACCESS)
        return true;
    return waited && (status == STATUS_OUT_OF_RESOURCES || status == STATUS_INVALID_QUEUE ||
                      status == STATUS_AWAITED_EVENT_FAILED);
}
