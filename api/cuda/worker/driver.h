/* The one driver, device and context of a replay. */
#pragma once

#include "api/cuda/table/calls.h"
#include "api/cuda/table/driver_call.h"
#include "runner/worker/api_worker.h"

bool cuda_describe(int descriptor);
bool cuda_open(unsigned index, struct driver *driver);

int cuda_device_number(void);

/* Makes the context current on this thread. */
void cuda_enter(void);

/* Adds a line to the log of what failed or is lacking, and gives the status. */
int cuda_tell(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a row that makes an object: stores its status, and gives the handle or 0. */
static inline word cuda_made(word handle, int status, int *to)
{
    *to = status;
    return status == 0 ? handle : 0;
}
