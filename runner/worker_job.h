/* How a worker is started, for a replay and for the debugger alike. */
#pragma once

#include "runner/devices/devices.h"
#include "runner/script/options.h"

/* NAME=VALUE: all that the options ask of the driver's environment. */
struct string_list worker_settings(const struct device *device,
                                   const struct replay_options *options);

/* Adds the worker's command in that mode, and its settings, to a job whose `folder` is set. */
MUST_CHECK struct error *worker_prepare_job(const char *mode, const struct trace *trace,
                                            const struct device *device,
                                            const struct replay_options *options,
                                            struct sandbox_job *job);
