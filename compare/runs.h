/* Replays a batch's launches, and keeps what each leaves in memory. */
#pragma once

#include "compare/batch.h"

/* Fills in the inputs and the reference's results. False where the replay ended early. */
bool batch_run_reference(struct batch *batch);

/* Fills in that party's results, for as many launches as its device can run. */
void batch_run_on(struct batch *batch, size_t party);

/* Some of a batch's launches, perhaps changed. */
struct launch_run {
    const struct trace *trace; /* the session's, or one with other sources */
    const struct device *device;
    const bool *is_chosen;              /* one for each launch */
    const struct contents_list *inputs; /* likewise; NULL for the reference's */
    bool is_whole_trace;                /* each finds what the earlier calls left, not inputs */
    bool is_some_groups;                /* on the checker */
    const char *build_options;
    bool *has_faulted; /* or NULL; set where a driver crashes or hangs */
};

/* Fills in `results`, one for each launch. Gives why it ended early, or NULL. */
char *batch_run(const struct batch *batch, const struct launch_run *run, struct results *results);
