/*
 * One work-item of the launch at fault, with its group where they work together, replayed alone on
 * the contents that the launch had. Changing one input at a time shows what a bad value depends on.
 */
#pragma once

#include "diagnosis/context/context.h"
#include "runner/replay_once.h"

struct observation {
    bool is_valid; /* the replay could be made, and tells either way */
    bool is_bad;
    int64_t value; /* the bad offset or index */
};

struct sample;
typedef struct observation observer(const struct sample *sample, const struct replay_result *result,
                                    const uint64_t *work_item);

struct sample {
    struct diagnosis_context *context;
    const struct trace *trace; /* the whole one, or a watched copy */
    const struct device *device;
    observer *observe;
    const void *sought; /* for the observer */
    uint64_t work_item[MAX_DIMENSIONS];
    const char *const *settings; /* for a checker that stands in for the device; or NULL */
    uint32_t output; /* memory of which the observer gets a snapshot after the launch, or 0 */

    /* Set by sample_start(). */
    const struct replay_result *before;
    struct observation unchanged;
    double time_limit;
};

/* All zero changes nothing. */
struct change {
    uint32_t memory;                      /* gets `bytes` as its contents */
    const struct launch_argument *scalar; /* gets `bytes` as its value */
    GBytes *bytes;
    int64_t steps[MAX_DIMENSIONS]; /* to another work-item, or work-group */
};

/* Whether the sample, unchanged, shows a bad value. */
bool sample_start(struct sample *sample);

struct observation sample_replay(const struct sample *sample, const struct change *change);

/* Whether the change leaves the value bad, but makes it another. */
bool sample_moves(const struct sample *sample, const struct change *change);

/* Whether the change makes the value good. */
bool sample_recovers(const struct sample *sample, const struct change *change);
