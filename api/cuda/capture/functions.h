/* The kernels of modules, and the layout of their parameters. */
#pragma once

#include "api/cuda/capture/hooks.h"
#include "api/cuda/table/parameter_layout.h"

struct launched_function {
    const struct parameter_layout *layout; /* NULL where the driver cannot tell */
    uint64_t launches;                     /* before this one */
    bool is_in_focus;
    bool is_portable; /* its PTX or its source is kept */
};

/* Counts a launch of the function. The trace gets a call that makes it, if it has none. */
struct launched_function function_launched(struct driver_call *call, uint64_t handle);
