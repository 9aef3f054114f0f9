/* Runs some work-items of the launch at fault, on a checker that can stand in for a device. */
#pragma once

#include "core/edit/operations.h"
#include "diagnosis/context/context.h"
#include "runner/replay_once.h"

/* The launch at fault with only the calls that it needs, and none that fill its memory. */
struct trace *trace_of_bare_launch(const struct diagnosis_context *context,
                                   const struct trace *whole);

struct box_run {
    const struct trace *bare;
    struct contents_list inputs;
    const struct range *box; /* NULL for the whole launch */
    uint32_t output;         /* memory of which there is to be a snapshot afterwards, or 0 */
    double time_limit;
    const char *const *settings;
};

bool replay_box(struct diagnosis_context *context, const struct box_run *run,
                struct replay_result *result);
