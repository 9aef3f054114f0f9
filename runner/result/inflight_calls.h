/* What the results of a script's steps show about a fault: the calls in flight and the launches. */
#pragma once

#include "core/report/locate.h"
#include "runner/script/builder.h"

/* `results` has one item for each step. */
struct inflight_calls inflight_calls_of(const struct script_builder *builder,
                                        const struct step_result *results, int thread_id);

/* The thread of the last step that began and did not end, or 0. */
int blocked_thread(const struct script_builder *builder, const struct step_result *results);

/* The first status by which the device told of a faulting kernel, or 0. */
int device_fault_status(const struct script_builder *builder, const struct step_result *results);
