/*
 * A fault depends on an input of its launch if a change to that input makes it go away. Where a
 * smaller trace has the same dependencies, its fault comes from where the original's did, and not
 * from a constant or an uninitialized value that took that input's place.
 */
#pragma once

#include "core/trace/trace.h"

enum input_change {
    INPUT_ZERO_BUFFER,
    INPUT_ZERO_ARGUMENT,
    INPUT_FIRST_WORK_ITEM,
    INPUT_ORDINARY_VALUES, /* in a buffer or an argument; then all must end well */
};

/* From the least telling to the most. */
enum influence {
    INFLUENCE_NONE,
    INFLUENCE_STOPS,  /* the fault is gone, perhaps only because the kernel takes another branch */
    INFLUENCE_STEERS, /* the access is still made, but inside its buffer */
};

struct input_dependency {
    enum input_change kind;
    uint64_t call_number;     /* of the upload, the argument's setter, or the launch */
    enum influence influence; /* on the original */
    uint32_t word;            /* that ordinary values repeat */
    uint64_t argument; /* where it comes with the launch: a digest of its bytes, as its place may
                          change */
};

struct dependency_list {
    struct input_dependency *items;
    size_t count;
};

void dependency_list_clear(struct dependency_list *dependencies);

/* All that the launch might depend on. */
struct dependency_list dependencies_to_try(const struct trace *trace, uint64_t launch);

/*
 * Of those with the most telling influence, those which point at the cause: the largest buffer, as
 * small ones tend to hold sizes; the arguments only where no buffer helps; and the work-item.
 */
struct dependency_list dependencies_that_matter(const struct dependency_list *tried);

/*
 * The uploads and arguments that may hold the value at fault, with no `word` yet. Those that
 * `zeroing` names come first, then the larger buffers, then arguments that are 0 or not finite.
 */
struct dependency_list inputs_to_make_ordinary(const struct trace *trace,
                                               const struct dependency_list *zeroing);

/* For that input, one for each ordinary value. A loop also gets values outside most ranges. */
struct dependency_list ordinary_dependencies(const struct input_dependency *input,
                                             bool is_for_loop);

/* NULL where the trace no longer has that input. */
struct trace *trace_with_changed_input(const struct trace *trace,
                                       const struct input_dependency *dependency);
