#include "api/cuda/ptx/runtime/waits.h"

#include "api/cuda/ptx/runtime/barriers.h"
#include "api/cuda/ptx/runtime/races.h"
#include "api/cuda/ptx/runtime/scheduler.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/runtime/telling.h"
#include "api/cuda/table/driver_types.h"

void waits_yield(struct thread_of_block *thread)
{
    scheduler_pause(running(thread), THREAD_READY);
}

/* ---- Barriers */

static bool open_if_full(struct running_launch *launch, unsigned number)
{
    struct barrier_state *barrier = &launch->barriers[number];
    if (barrier->arrived == 0 ||
        barrier->arrived < MIN(barrier->wanted ?: UINT_MAX, launch->live_count))
        return false;

    if (check_settings()->checks_order) {
        races_order_block();
        barriers_note_opening(launch, number);
    }
    for (unsigned i = 0; i < launch->thread_count; i++) {
        struct running_thread *thread = &launch->threads[i];
        if (thread->state == THREAD_AT_BARRIER && thread->barrier == number) {
            thread->state = THREAD_READY;
            thread->answer = barrier->votes;
            thread->answered_count = barrier->arrived;
        }
    }
    *barrier = (struct barrier_state){0};
    return true;
}

unsigned waits_barrier(struct thread_of_block *thread, unsigned number, unsigned *count, int vote,
                       enum barrier_kind kind, unsigned site)
{
    struct running_thread *own = running(thread);
    struct barrier_state *barrier = &launch_of(thread)->barriers[number % BARRIERS];
    barrier->arrived++;
    barrier->votes += vote;
    barrier->wanted = *count;

    own->site = site;
    own->barrier = number % BARRIERS;
    own->state = kind == BARRIER_WAIT ? THREAD_AT_BARRIER : THREAD_READY;
    open_if_full(launch_of(thread), own->barrier);
    scheduler_pause(own, own->state);
    *count = own->answered_count;
    return own->answer;
}

/* ---- Warps */

struct warp {
    struct running_thread *lanes;
    unsigned count;
};

static struct warp warp_at(const struct running_launch *launch, unsigned number)
{
    unsigned first = number / WARP_SIZE * WARP_SIZE;
    return (struct warp){&launch->threads[first], MIN(launch->thread_count - first, WARP_SIZE)};
}

static void exchange_if_complete(struct warp warp, uint32_t lanes)
{
    uint32_t present = 0;
    uint64_t values[WARP_SIZE] = {0};
    for (unsigned i = warp.count; i-- > 0;) {
        const struct running_thread *lane = &warp.lanes[i];
        if (!(lanes >> i & 1) || lane->state == THREAD_ENDED)
            continue;
        if (lane->state != THREAD_IN_EXCHANGE || lane->lanes != lanes)
            return;
        present |= 1U << i;
        values[i] = lane->value;
    }

    if (check_settings()->checks_order)
        races_order_lanes(warp.lanes->visible.number, present);
    for (unsigned i = 0; i < warp.count; i++) {
        if (present >> i & 1) {
            memcpy(warp.lanes[i].visible.exchanged, values, sizeof values);
            warp.lanes[i].answer = present;
            warp.lanes[i].state = THREAD_READY;
        }
    }
}

uint32_t waits_exchange(struct thread_of_block *thread, uint32_t lanes, uint64_t value,
                        unsigned site)
{
    struct running_thread *own = running(thread);
    own->site = site;
    own->lanes = lanes | 1U << thread->number % WARP_SIZE;
    own->value = value;
    scheduler_pause(own, THREAD_IN_EXCHANGE);
    return own->answer;
}

uint32_t waits_active_lanes(struct thread_of_block *thread, unsigned site)
{
    running(thread)->site = site;
    scheduler_pause(running(thread), THREAD_ASKS_FOR_LANES);
    return running(thread)->answer;
}

static void tell_active_lanes(struct warp warp, unsigned site)
{
    uint32_t lanes = 0;
    for (unsigned i = 0; i < warp.count; i++)
        lanes |=
            (uint32_t)(warp.lanes[i].state == THREAD_ASKS_FOR_LANES && warp.lanes[i].site == site)
            << i;
    for (unsigned i = 0; i < warp.count; i++) {
        if (lanes >> i & 1) {
            warp.lanes[i].answer = lanes;
            warp.lanes[i].state = THREAD_READY;
        }
    }
}

void waits_after_round(struct running_launch *launch)
{
    bool has_released = false;
    for (unsigned i = 0; i < BARRIERS; i++)
        has_released |= open_if_full(launch, i);

    struct running_thread *waiting = NULL;
    for (unsigned i = 0; i < launch->thread_count; i++) {
        struct running_thread *thread = &launch->threads[i];
        if (thread->state == THREAD_IN_EXCHANGE)
            exchange_if_complete(warp_at(launch, i), thread->lanes);
        else if (thread->state == THREAD_ASKS_FOR_LANES)
            tell_active_lanes(warp_at(launch, i), thread->site);
        has_released |= thread->state == THREAD_READY;
        waiting = waiting ?: thread->state != THREAD_ENDED ? thread : NULL;
    }

    if (!has_released && waiting) {
        tell_fault(&waiting->visible, waiting->site, DIVERGENCE_TEXT, NULL);
        launch->status = CODE_CUDA_ERROR_LAUNCH_FAILED;
    }
}
