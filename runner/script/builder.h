/* A script while it is being made from a trace, and what then tells its results apart. */
#pragma once

#include "core/model/model.h"
#include "runner/devices/device.h"
#include "runner/script/options.h"
#include "runner/script/writer.h"

/* What is known of one of the trace's objects, as of the call that is being added. */
struct script_object {
    const struct object *object;
    uint32_t slot;
    uint32_t callback; /* from script_add_callback(), once it is registered */

    /* Of memory that lies in the arena; `place` is 0 for all else. */
    uint64_t place;
    uint64_t size;
    bool guarded;
    bool is_freed_later;
    bool is_adopted;      /* a buffer uses it, so that kernels may change it */
    const GBytes *copied; /* what it still holds at `copied_at`, or NULL */
    uint64_t copied_at;

    uint32_t address_slot; /* the checker's address of a buffer */

    /* What device memory is known to hold still. */
    size_t last_read; /* 1 more than an index into `reads`, or 0 */
    const GBytes *last_written;
};

/* Where a memory object that was read lies in the progress file's contents. */
struct script_read {
    uint32_t step;
    uint64_t offset;
    uint64_t size;
};

/* Which read has an object's contents at a call. One read serves until the object is written. */
struct script_snapshot {
    uint64_t number; /* 0 for the end of the script */
    bool is_after;
    uint32_t object;
    size_t read;
};

struct script_builder {
    const struct trace *original;
    struct trace *trace; /* the part of it that is replayed, made portable */
    struct model *model; /* of that */
    const struct device *device;
    const struct replay_options *options;

    struct script script;
    LIST_OF(struct script_object) objects; /* in the order of the trace's */
    LIST_OF(struct script_read) reads;
    LIST_OF(struct script_snapshot) snapshots;
    struct string_list left_out;
    char *lacking; /* why the device cannot replay the trace; then there is no script */

    struct step_origin origin;  /* of the steps that are being added */
    GTree *shared_memory;       /* the SVM regions, by their address in the application */
    uint32_t read_queue;        /* the slot of a queue for reading memory back, or 0 */
    uint32_t read_context;      /* that it belongs to */
    struct id_list busy_queues; /* that have had commands since the last snapshot */
    size_t changes_made;
    bool has_exited;
};

void script_builder_clear(struct script_builder *builder);

/* NULL where the trace has no such object. */
struct script_object *builder_object(const struct script_builder *builder, uint32_t id);

/* Adds a step that only helps. Its operands follow the action. */
#define ADD_HELPER(builder, action, ...)                                                           \
    script_add_step(&(builder)->script, &(builder)->origin, action,                                \
                    (const struct operand[]){__VA_ARGS__},                                         \
                    sizeof((const struct operand[]){__VA_ARGS__}) / sizeof(struct operand))

void builder_finish_queue(struct script_builder *builder, const struct script_object *queue);

/* What the options add to every build, or NULL. The caller frees it. */
char *builder_build_options(const struct script_builder *builder);
