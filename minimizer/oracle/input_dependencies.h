/*
 * A cure is a change to a launch's inputs that makes its fault go away. A smaller trace which the
 * same cures still help has a fault that comes from where the original's did, and not from a
 * constant or an uninitialized value that took that input's place.
 */
#pragma once

#include "core/trace/trace.h"

enum cure_kind {
    CURE_ZERO_BUFFER,
    CURE_ZERO_ARGUMENT,
    CURE_FIRST_WORK_ITEM,
    CURE_ORDINARY_VALUES, /* in a buffer or an argument; then all must end well */
};

/* From the least telling to the most. */
enum cure_effect {
    EFFECT_NONE,
    EFFECT_STOPS,  /* the fault is gone, perhaps only because the kernel takes another branch */
    EFFECT_STEERS, /* the access is still made, but inside its buffer */
};

struct cure {
    enum cure_kind kind;
    uint64_t call_number;    /* of the upload, the argument's setter, or the launch */
    enum cure_effect effect; /* on the original */
    uint32_t word;           /* that ordinary values repeat */
};

struct cure_list {
    struct cure *items;
    size_t count;
};

void cure_list_clear(struct cure_list *cures);

/* All that might help the launch. */
struct cure_list cures_to_try(const struct trace *trace, uint64_t launch);

/*
 * Of the cures with the most telling effect, those which point at the cause: the largest buffer, as
 * small ones tend to hold sizes; the arguments only where no buffer helps; and the work-item.
 */
struct cure_list cures_that_matter(const struct cure_list *tried);

/*
 * The uploads and arguments that may hold the value at fault, as cures with no `word` yet. Those
 * that `zeroing` names come first, then the larger buffers, then arguments that are 0 or not
 * finite.
 */
struct cure_list inputs_to_make_ordinary(const struct trace *trace,
                                         const struct cure_list *zeroing);

/* That input's cures, one for each ordinary value. A loop also gets values outside most ranges. */
struct cure_list ordinary_cures(const struct cure *input, bool is_for_loop);

/* NULL where the trace no longer has that input. */
struct trace *trace_with_cure(const struct trace *trace, const struct cure *cure);
