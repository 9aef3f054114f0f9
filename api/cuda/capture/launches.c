#include "api/cuda/capture/launches.h"

#include "api/cuda/capture/focus.h"
#include "api/cuda/capture/progress.h"
#include "api/cuda/capture/shared_memory.h"
#include "api/cuda/capture/streams.h"
#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/calls/failure.h"
#include "collector/recorder/calls/watch.h"
#include "collector/recorder/checkpoints/checkpoints.h"
#include "collector/recorder/checkpoints/pause.h"
#include "collector/recorder/journal/repeats.h"
#include "collector/recorder/objects/queues.h"

enum {
    /* Most bugs show in a kernel's first launches, so those are marked on both sides. */
    MARKED_LAUNCHES = 4,
    LARGEST_SETTLED_ARGUMENTS = 2048,
    ROW_WORDS = cuLaunchKernel_cooperative + 1,
    /* With the attachments of the grid and the block, which every launch has. */
    STEADY_WORDS = ROW_WORDS + 2 * (1 + 3),
};

/* Used again and again, so that a launch takes no memory. */
static PER_THREAD struct pack packing_space;

/* ---- Arguments */

static struct packed_arguments pack_buffer(const struct parameter_layout *layout,
                                           struct slice buffer, struct pack *space)
{
    /* C pads a struct of the arguments at its end. */
    bool fits =
        layout && buffer.size >= layout->size && buffer.size <= journal_padded(layout->size);
    struct {
        uint32_t count;
        uint32_t size;
        struct parameter_place places[2];
    } whole = {1, buffer.size, {{0, buffer.size}}};

    if (fits)
        pack_append(space, layout, parameter_layout_size(layout->count));
    else
        pack_append(space, &whole, sizeof whole);
    pack_append(space, buffer.bytes, buffer.size);
    return (struct packed_arguments){pack_slice(space), fits ? 0 : buffer.size};
}

/* The driver reads them unchecked too, so a bad pointer crashes the program either way. */
static inline void copy_values(const struct parameter_layout *layout, void *const *parameters,
                               char *values)
{
    for (uint32_t i = 0, count = layout->count; i < count; i++) {
        struct parameter_place place = layout->places[i];
        if (parameters[i] && place.size == sizeof(uint64_t))
            memcpy(values + place.offset, parameters[i], sizeof(uint64_t));
        else if (parameters[i] && place.size == sizeof(uint32_t))
            memcpy(values + place.offset, parameters[i], sizeof(uint32_t));
        else if (parameters[i])
            memcpy(values + place.offset, parameters[i], place.size);
    }
}

struct packed_arguments launch_pack(const struct parameter_layout *layout,
                                    struct launch_arguments arguments, struct pack *space)
{
    static const char padding[LARGEST_PARAMETERS];
    struct cuda_extra extra = cuda_read_extra(arguments.extra);
    if (extra.buffer && extra.size > 0 && extra.size <= LARGEST_PARAMETERS)
        return pack_buffer(layout, (struct slice){extra.buffer, extra.size}, space);
    if (!layout || (layout->count > 0 && !arguments.parameters))
        return (struct packed_arguments){0};

    size_t start = parameter_layout_size(layout->count);
    pack_append(space, layout, start);
    pack_append(space, padding, layout->size);
    if (space->size == start + layout->size)
        copy_values(layout, arguments.parameters, space->bytes + start);
    return (struct packed_arguments){pack_slice(space), 0};
}

static struct slice values_of(const struct packed_arguments *arguments)
{
    const struct parameter_layout *layout = (const void *)arguments->bytes.bytes;
    size_t start = layout ? parameter_layout_size(layout->count) : 0;
    return (struct slice){arguments->bytes.bytes + start, arguments->bytes.size - start};
}

/* What points into device memory stays, as a trace without it would show another program. */
static void withhold_values(struct journal_record *record)
{
    size_t size = 0;
    char *bytes = (char *)record_bytes(record, cuLaunchKernel_arguments, &size);
    struct slice values = values_of(&(struct packed_arguments){{bytes, size}, 0});

    LOCK_SCOPE;
    for (size_t at = 0; values.bytes && at < values.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t length = values.size - at < sizeof word ? values.size - at : sizeof word;
        memcpy(&word, values.bytes + at, length);
        if (!objects_find_svm(word))
            memset((char *)values.bytes + at, 0, length);
    }
}

/* ---- The record */

static inline void attach_sizes(struct journal_record *record, int position, const uint64_t *sizes)
{
    uint64_t *to = record_attach(record, position, FORM_INLINE, 3 * sizeof *sizes);
    for (int i = 0; i < 3; i++)
        to[i] = sizes[i];
}

static bool open_record(struct pending_record *pending, struct driver_call *call, uint64_t stream,
                        const struct launch_shape *shape, const struct packed_arguments *arguments)
{
    struct slice values = values_of(arguments);
    shared_memory_before_use(call, values.bytes, values.size, true);

    bool has_cluster = shape->cluster[0] != 0;
    if (!pending_open(pending, call->thread, CALL_cuLaunchKernel,
                      ROW(stream, shape->function, true, true, shape->shared,
                          arguments->bytes.bytes != NULL, arguments->misfit, has_cluster,
                          shape->is_cooperative))) {
        session.journal->lost_calls++;
        return false;
    }

    attach_sizes(pending->record, cuLaunchKernel_grid, shape->grid);
    attach_sizes(pending->record, cuLaunchKernel_block, shape->block);
    if (has_cluster)
        attach_sizes(pending->record, cuLaunchKernel_cluster, shape->cluster);
    if (arguments->bytes.bytes)
        pending_attach(pending, cuLaunchKernel_arguments, arguments->bytes.bytes,
                       arguments->bytes.size);
    if (session.no_data)
        withhold_values(pending->record);
    return true;
}

static void commit(struct pending_record *pending)
{
    const struct journal_record *record = pending->record;
    pending_end(pending);

    if (record->status != 0) {
        pending_commit(pending);
        return;
    }

    struct launch_memo *memo =
        thread_launch_memo(pending->thread, record->words[cuLaunchKernel_function]);
    atomic_store_explicit(&calls_have_launched, true, memory_order_relaxed);
    failure_note_success(EFFECT_LAUNCH);

    ROUTINE_LOCK_SCOPE;
    queues_note_launch_after(&memo->noted, record->words[cuLaunchKernel_stream], 0, record->began,
                             0);
    if (pending->details || record->callback)
        pending_commit(pending);
    else
        repeats_commit(pending->thread, record, STEADY_WORDS, &memo->original);
}

void launch_record_done(struct driver_call *call, uint64_t stream, const struct launch_shape *shape,
                        const struct packed_arguments *arguments, struct launch_site site)
{
    struct pending_record pending;
    if (!open_record(&pending, call, stream, shape, arguments))
        return;

    pending.record->site = site.native;
    pending.record->python_site = site.python;
    if (!site.native && !site.python)
        calls_locate(&pending, call->caller);
    pending_begin(&pending);
    commit(&pending);
}

/* ---- The call */

static int forward_recorded(struct driver_call *call, struct pending_record *pending,
                            bool is_marked)
{
    uint64_t stream = pending->record->words[cuLaunchKernel_stream];
    uint64_t function = pending->record->words[cuLaunchKernel_function];
    calls_locate_again(pending, call->caller, &thread_launch_memo(call->thread, function)->site);
    pending_publish(pending);
    pause_enter(pending);

    watch_work_begins();
    int status = forward(call);
    watch_work_ends();
    if (!thread_is_current(call->thread))
        return status;

    pending->record->status = status;
    pending->record->flags |=
        is_marked && status == 0 && progress_is_possible() ? RECORD_WATCHED : 0;
    commit(pending);
    if (pending->record->flags & RECORD_WATCHED)
        progress_mark(stream);
    pause_leave(call->thread);

    thread_leave(call->thread);
    if (status != 0)
        calls_check_failure(pending->record, false);
    return status;
}

static int capture_launch(struct driver_call *call, uint64_t given_stream)
{
    int status = forward(call);
    if (status == 0)
        node_sites_note(
            stream_for_driver(stream_handle(call, given_stream)),
            (struct launch_site){sites_native(call->thread, call->caller), sites_python()});
    return status;
}

static bool is_settled(const struct launched_function *function)
{
    return function->launches >= MARKED_LAUNCHES && !function->is_in_focus && !session.no_data &&
           function->layout && function->layout->size <= LARGEST_SETTLED_ARGUMENTS;
}

static __attribute__((noinline)) int launch_with_care(struct driver_call *call,
                                                      uint64_t given_stream,
                                                      const struct launch_shape *shape,
                                                      struct launch_arguments given)
{
    if (stream_captures(call, given_stream))
        return capture_launch(call, given_stream);

    uint64_t generation = objects_generation;
    uint64_t stream = stream_known(call, given_stream);
    struct launched_function function = function_launched(call, shape->function);
    if (is_settled(&function))
        thread_launch_memo(call->thread, shape->function)->settled = (struct settled_function){
            shape->function, stream, generation, function.layout, function.is_portable};

    packing_space.size = 0;
    struct packed_arguments arguments = launch_pack(function.layout, given, &packing_space);

    if (!focus_before_launch(&function, values_of(&arguments)) &&
        atomic_load_explicit(&log_wants_tending, memory_order_relaxed))
        checkpoints_tend(stream);

    bool is_early = function.launches < MARKED_LAUNCHES || function.is_in_focus;
    bool is_marked = watch_is_due(call->thread, stream) || is_early;
    if (is_early)
        progress_mark(stream);

    /* After a fault the driver describes nothing, and the launch fails. */
    if (!arguments.bytes.bytes && is_live(shape->function, OBJECT_KERNEL) &&
        !cuda_status_is_sticky(DRIVER(cuStreamQuery, stream_for_driver(stream))))
        record_foreign(call, "a launch whose arguments the driver does not describe");

    struct pending_record pending;
    if (!open_record(&pending, call, stream, shape, &arguments))
        return notice_fault(forward(call));
    return forward_recorded(call, &pending, is_marked);
}

/* Whether nothing but the record is to be done, which holds for nearly all launches of a loop. */
static inline bool is_routine(const struct driver_call *call, const struct settled_function *memo,
                              uint64_t stream, const struct launch_shape *shape)
{
    return memo->function == shape->function && memo->stream == stream &&
           memo->generation == objects_generation && !shape->cluster[0] && !streams_capture() &&
           !atomic_load_explicit(&log_wants_tending, memory_order_relaxed) &&
           call->thread->nesting.stage_floor == 0;
}

/* Gives the place of the values. */
static inline char *attach_arguments(struct journal_record *record,
                                     const struct parameter_layout *layout, void *const *parameters)
{
    size_t start = parameter_layout_size(layout->count);
    size_t size = layout->size;
    char *bytes = record_attach(record, cuLaunchKernel_arguments, FORM_INLINE, start + size);
    memcpy(bytes, layout, start);
    memset(bytes + start, 0, size);
    copy_values(layout, parameters, bytes + start);
    return bytes + start;
}

/* A routine launch is written straight to its record, with no lock taken before the call. */
static inline __attribute__((always_inline)) int launch(struct driver_call *call,
                                                        uint64_t given_stream,
                                                        const struct launch_shape *shape,
                                                        struct launch_arguments given)
{
    uint64_t stream = stream_handle(call, given_stream);
    const struct settled_function *memo =
        &thread_launch_memo(call->thread, shape->function)->settled;
    if (!given.parameters || given.extra || !is_routine(call, memo, stream, shape))
        return launch_with_care(call, given_stream, shape, given);

    const uint64_t words[] = {WORDS_OF(stream, shape->function, true, true, shape->shared, true, 0,
                                       false, shape->is_cooperative)};
    struct pending_record pending;
    pending_open_at(&pending, call->thread, 0, CALL_cuLaunchKernel, words,
                    sizeof words / sizeof *words);
    attach_sizes(pending.record, cuLaunchKernel_grid, shape->grid);
    attach_sizes(pending.record, cuLaunchKernel_block, shape->block);

    const struct parameter_layout *layout = memo->layout;
    if (shared_memory_is_near(attach_arguments(pending.record, layout, given.parameters),
                              layout->size))
        return launch_with_care(call, given_stream, shape, given);

    focus_note_launch(memo->is_portable);
    return forward_recorded(call, &pending, watch_is_due(call->thread, stream));
}

/* The two functions' first nine parameters are the same. */
static int launch_plainly(struct driver_call *call, bool is_cooperative, void **extra)
{
    const uint64_t *words = call->words;
    struct launch_shape shape = {
        .function = words[0],
        .grid = {(unsigned)words[1], (unsigned)words[2], (unsigned)words[3]},
        .block = {(unsigned)words[4], (unsigned)words[5], (unsigned)words[6]},
        .shared = words[7],
        .is_cooperative = is_cooperative,
    };
    return launch(call, words[8], &shape, (struct launch_arguments){(void **)words[9], extra});
}

int hook_launch(struct driver_call *call)
{
    return launch_plainly(call, false, (void **)call->words[10]);
}

/* PyCUDA gives a block's shape before each launch, so a bad one counts as a launch that is refused.
 */
int hook_block_shape(struct driver_call *call)
{
    int status = forward(call);
    if (status != CODE_CUDA_ERROR_INVALID_VALUE &&
        status != CODE_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        return notice_fault(status);

    const uint64_t *words = call->words;
    struct launch_shape shape = {.function = words[0], .grid = {1, 1, 1}};
    for (int i = 0; i < 3; i++)
        shape.block[i] = (unsigned)words[1 + i];

    struct pending_record pending;
    if (!open_record(&pending, call, stream_known(call, 0), &shape, &(struct packed_arguments){0}))
        return status;

    calls_locate(&pending, call->caller);
    pending_begin(&pending);
    pending.record->status = status;
    commit(&pending);
    calls_check_failure(pending.record, false);
    return status;
}

int hook_launch_cooperative(struct driver_call *call)
{
    return launch_plainly(call, true, NULL);
}

int hook_launch_with_config(struct driver_call *call)
{
    const struct cuda_launch_config *config = (const void *)call->words[0];
    if (!config)
        return forward(call);

    struct launch_shape shape = {.function = call->words[1], .shared = config->shared};
    for (int i = 0; i < 3; i++) {
        shape.grid[i] = config->grid[i];
        shape.block[i] = config->block[i];
    }
    for (unsigned i = 0; config->attributes && i < config->attribute_count; i++) {
        const struct cuda_launch_attribute *attribute = &config->attributes[i];
        shape.is_cooperative |= attribute->id == LAUNCH_COOPERATIVE && attribute->value[0];
        for (int side = 0; side < 3 && attribute->id == LAUNCH_CLUSTER; side++)
            shape.cluster[side] = attribute->value[side];
    }
    return launch(call, config->stream, &shape,
                  (struct launch_arguments){(void **)call->words[2], (void **)call->words[3]});
}
