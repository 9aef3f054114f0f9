/*
 * Rewrites a program so that its loops count their turns. One that takes too many either faults, at
 * an address which names the loop and the work-item, or prints the values that decide its end.
 */
#pragma once

#include "diagnosis/context/api_rules.h"
#include "diagnosis/loops/deciding_values.h"
#include "runner/replay_once.h"

struct loop {
    const struct unit *unit; /* its program, with the macros expanded */
    const struct node *node;
    int line;       /* in the text that program_source() gives */
    uint64_t limit; /* of its turns, which here and below include those of the loops in it */
};

struct loops {
    struct loop *items;
    size_t count;
    GPtrArray *units;
};

/* Those of the programs that libclang can read. */
struct loops loops_of(struct diagnosis_context *context, const struct program_list *programs,
                      uint64_t limit);
void loops_clear(struct loops *loops);

/* A copy of the context's trace in which any loop faults at its limit. */
struct trace *trace_with_loop_limits(const struct diagnosis_context *context,
                                     const struct loops *loops);

/* The loop that such a trace faulted in, or NULL. `item` counts through the launch's range. */
struct loop *loop_at_limit(const struct loops *loops, const struct replay_result *result,
                           uint64_t *item);

/*
 * When a watched loop prints its values and is left: at `most_turns`, or after `least_turns`, a
 * power of two, as soon as they are what they have been before.
 */
struct loop_exit {
    uint64_t least_turns;
    uint64_t most_turns;
    bool leaves_function; /* as the code after the loop may fault on those values */
};

struct trace *trace_with_loop_watched(const struct diagnosis_context *context,
                                      const struct loop *loop, const struct deciding_values *values,
                                      struct loop_exit way_out);

struct loop_state {
    uint64_t turns;
    uint64_t period; /* of the values; 0 where they have not come back */
    uint64_t bits[MOST_DECIDING_VALUES * MOST_COMPONENTS]; /* of each component of each value */
};

/* What the work-item printed first in a replay of such a trace. False for nothing. */
bool loop_state_read(const struct replay_result *result, const uint64_t *work_item,
                     struct loop_state *state);

/* The first work-item that printed there. False for none. */
bool loop_first_work_item(const struct replay_result *result, uint64_t *work_item);
