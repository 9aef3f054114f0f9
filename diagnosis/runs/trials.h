/* Replays for a diagnosis, and changes to a trace that show whether a fault depends on
 * something. */
#pragma once

#include "core/edit/changes.h"
#include "diagnosis/context/context.h"
#include "runner/outcome.h"

enum {
    KNOWN_HANG_SECONDS = 2 /* that a replay waits for a loop which is shown to be endless */
};

/* False where `device` is NULL, or the replay could not be made; the evidence then says why. */
bool try_replay(struct diagnosis_context *context, const struct trace *trace,
                const struct device *device, const struct replay_options *options,
                struct replay_result *result);

/* Likewise, on the context's device or its checker, in a worker that keeps what it has
 * built. */
bool try_warm_replay(struct diagnosis_context *context, const struct trace *trace,
                     const struct device *device, const struct replay_options *options,
                     struct replay_result *result);

/*
 * Announces `step` and replays, unless that step has been taken before. The context owns
 * the result, which is NULL where try_replay() gives false.
 */
const struct replay_result *replay_step(struct diagnosis_context *context, const char *step,
                                        const struct trace *trace, const struct device *device,
                                        const struct replay_options *options);
const struct replay_result *warm_replay_step(struct diagnosis_context *context, const char *step,
                                             const struct trace *trace, const struct device *device,
                                             const struct replay_options *options);

/* For the report's own programs, which the driver has built already if builds are shared. */
const struct replay_result *built_replay_step(struct diagnosis_context *context, const char *step,
                                              const struct trace *trace,
                                              const struct replay_options *options);

/* The report's options, with less patience for a loop that the diagnosis has shown to be endless.
 */
struct replay_options options_after(const struct report *report, const struct diagnosis *diagnosis);

/* The report's options, without those that only serve to show its own fault. */
struct replay_options plain_options(const struct diagnosis_context *context);

/* On the device that shows the fault, often enough for a flaky one. NULL leaves the trace, or the
 * options, as they are. */
enum outcome replay_changed(struct diagnosis_context *context, const struct trace *trace,
                            const struct replay_options *options, const char *change);

enum trial {
    TRIAL_UNDECIDED, /* no device shows the fault, or the change led to another failure */
    TRIAL_CURED,
    TRIAL_UNCHANGED,
};

enum trial try_change(struct diagnosis_context *context, const struct trace *changed,
                      const char *change);

/* The trial of the trace with all calls on one thread. */
enum trial try_one_thread(struct diagnosis_context *context);
