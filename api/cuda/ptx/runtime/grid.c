#include "api/cuda/ptx/runtime/grid.h"

#include "api/cuda/ptx/runtime/allocations.h"
#include "api/cuda/ptx/runtime/barriers.h"
#include "api/cuda/ptx/runtime/faults.h"
#include "api/cuda/ptx/runtime/history.h"
#include "api/cuda/ptx/runtime/loops.h"
#include "api/cuda/ptx/runtime/races.h"
#include "api/cuda/ptx/runtime/scheduler.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/runtime/system_calls.h"
#include "api/cuda/ptx/runtime/waits.h"
#include "api/cuda/table/driver_types.h"

enum {
    DYNAMIC_ALIGNMENT = 1024,
    MANY_THREADS = 1 << 24,
};

static void exit_thread(struct thread_of_block *thread)
{
    scheduler_end_thread(running(thread));
}

static const struct services services = {
    faults_origin_of, faults_reach,       faults_stop, exit_thread,  waits_yield,     waits_barrier,
    waits_exchange,   waits_active_lanes, system_call, history_note, loops_note_turn,
};

static void prepare_thread(struct running_launch *launch, unsigned number, bool is_watched)
{
    const uint32_t *size = launch->block.size;
    struct running_thread *thread = &launch->threads[number];
    struct thread_of_block *visible = &thread->visible;
    visible->block = &launch->block;
    visible->number = number;
    visible->id[0] = number % size[0];
    visible->id[1] = number / size[0] % size[1];
    visible->id[2] = number / size[0] / size[1];

    visible->is_followed = launch->translation->notes_values && settings_follow_thread(visible);
    visible->is_watched = is_watched || visible->is_followed;
    if (visible->is_followed)
        history_begin();

    visible->turns = 0;
    thread->refused_size = 0;
    thread->state = THREAD_READY;
    thread->passage = (struct passage){0};
}

static void run_block(struct running_launch *launch, uint64_t number)
{
    struct block_of_grid *block = &launch->block;
    const struct check_settings *settings = check_settings();
    block->id[0] = number % block->grid[0];
    block->id[1] = number / block->grid[0] % block->grid[1];
    block->id[2] = number / block->grid[0] / block->grid[1];
    if (launch->status || !settings_include_block(block))
        return;

    bool is_watched = settings->checks_order &&
                      (launch->translation->waits || launch->translation->shared_places.count > 0);
    for (unsigned i = 0; i < launch->thread_count; i++)
        prepare_thread(launch, i, is_watched);
    for (unsigned i = 0;
         settings->part[3] && !launch->translation->waits && i < launch->thread_count; i++) {
        if (!settings_include_thread(&launch->threads[i].visible))
            launch->threads[i].state = THREAD_ENDED;
    }

    memset(launch->barriers, 0, sizeof launch->barriers);
    scheduler_run_block(launch, waits_after_round);
    if (is_watched) {
        races_order_block();
        barriers_end_block(launch);
    }
}

/* A large grid's fault mostly lies at its end. But a block may wait for those before it. */
static bool starts_with_last(const struct running_launch *launch, uint64_t count)
{
    if (count < MANY_THREADS / launch->thread_count)
        return false;

    FOR_EACH (site, launch->translation->sites) {
        if (site->is_strong)
            return false;
    }
    return true;
}

void ptx_run_grid(struct running_launch *launch)
{
    static _Alignas(DYNAMIC_ALIGNMENT) char shared[SHARED_MEMORY_SIZE + DYNAMIC_ALIGNMENT];
    struct block_of_grid *block = &launch->block;
    uint64_t dynamic_start = (launch->translation->shared_size + DYNAMIC_ALIGNMENT - 1) /
                             DYNAMIC_ALIGNMENT * DYNAMIC_ALIGNMENT;
    block->shared = shared;
    block->dynamic = (struct region){SHARED_WINDOW + dynamic_start, block->dynamic_size};
    block->services = services;
    allocations_bounds(&block->lowest, &block->highest);

    launch->thread_count = block->size[0] * block->size[1] * block->size[2];
    block->free_turns = loops_free_turns(launch);
    launch->threads = scheduler_threads();
    if (!launch->threads)
        launch->status = CODE_CUDA_ERROR_OUT_OF_MEMORY;

    uint64_t count = (uint64_t)block->grid[0] * block->grid[1] * block->grid[2];
    if (starts_with_last(launch, count))
        run_block(launch, --count);
    for (uint64_t i = 0; i < count && !launch->status; i++)
        run_block(launch, i);
}
