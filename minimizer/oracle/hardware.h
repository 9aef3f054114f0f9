/*
 * What is done on a GPU whose API has a checker that faults as it does. The search runs on that
 * checker, and the GPU gets a few replays: many faults in a row are no thing to do to it.
 */
#pragma once

#include "runner/replay.h"

/* A trace that the GPU has been seen to fault on. */
struct hardware_cut {
    struct trace *trace; /* NULL where it does not even fault on the report's own */
    struct replay confirmation;
    struct fault fault;
};

void hardware_cut_clear(struct hardware_cut *cut);

/*
 * The first that shows the fault of: the launch alone, with the data that it had; the calls up to
 * the one at fault; and all. `shown` and `telling` are of an earlier replay there, or both NULL.
 */
struct hardware_cut hardware_cut_of(const struct report *report, const struct device *gpu,
                                    const struct replay *shown,
                                    const struct replay_result *telling);

/* Replays a result of the search. */
struct replay hardware_confirm(const struct report *report, const struct trace *trace,
                               const struct device *gpu);
