/*
 * Turns a trace into a script for one device. Outside this folder only staging_write() and the
 * results in `struct staging` matter.
 */
#pragma once

#include "runner/replay_once.h"
#include "runner/script/writer.h"

/* What is known of one of the trace's objects, as of the call that is being staged. */
struct staged_object {
    const struct object *object;
    uint32_t slot;
    uint64_t made_at;    /* the number of the call that made it, or 0 */
    uint64_t references; /* the application's */
    uint32_t context;
    uint32_t callback; /* from script_add_callback(), once it is registered */

    /* Of memory that lies in the arena; `place` is 0 for all else. */
    uint64_t place;
    uint64_t size;
    bool guarded;
    bool is_freed_later;
    bool is_adopted;      /* a buffer uses it, so that kernels may change it */
    const GBytes *copied; /* what it still holds at `copied_at`, or NULL */
    uint64_t copied_at;

    uint32_t address_slot;    /* the checker's address of a buffer */
    const struct call *image; /* that made it, for an image */
    bool is_unset;            /* of a user event */
    bool has_work;            /* of a queue that nobody has waited for since its last command */
};

/* Where a memory object that was read lies in the progress file's contents. */
struct staged_read {
    uint32_t object;
    uint32_t step;
    uint64_t offset;
    uint64_t size;
};

struct staging {
    const struct trace *trace;
    const struct device *device;
    const struct replay_options *options;

    struct script script;
    LIST_OF(struct staged_object) objects; /* in the order of the trace's */
    LIST_OF(struct staged_read) reads;
    struct string_list left_out;
    char *lacking; /* why the device cannot replay the trace; then there is no script */

    struct step_origin origin; /* of the steps that are being added */
    GTree *shared_memory;      /* the staged SVM regions, by their address in the application */
    size_t unset_events;
    size_t changes_made;
    bool has_exited;
};

/* `staging` starts as zeros, and must be cleared even after a failure. */
MUST_CHECK struct error *staging_write(const struct trace *trace, const struct device *device,
                                       const struct replay_options *options, int descriptor,
                                       struct staging *staging);
void staging_clear(struct staging *staging);

/* NULL where the trace has no such object. */
struct staged_object *staging_object(const struct staging *staging, uint32_t id);

/* Adds a step that only helps. Its operands follow the action. */
#define STAGE_HELP(staging, action, ...)                                                           \
    script_add_step(&(staging)->script, &(staging)->origin, action,                                \
                    (const struct operand[]){__VA_ARGS__},                                         \
                    sizeof((const struct operand[]){__VA_ARGS__}) / sizeof(struct operand))

void staging_finish_queue(struct staging *staging, const struct staged_object *queue);
