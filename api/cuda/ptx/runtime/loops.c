/*
 * The first half of a thread's turns is free. The second shows which loops it is in, and for the
 * last few it is followed, to see whether its values come back.
 */
#include "api/cuda/ptx/runtime/loops.h"

#include <inttypes.h>

#include "api/cuda/ptx/runtime/explanation.h"
#include "api/cuda/ptx/runtime/history.h"
#include "api/cuda/ptx/runtime/repetition.h"
#include "api/cuda/ptx/runtime/scheduler.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/runtime/telling.h"
#include "api/cuda/table/check_settings.h"
#include "api/cuda/table/driver_types.h"

enum {
    FOLLOWED_TURNS = 1 << 11,
    FOLLOWED_STEPS = 1 << 17,
};

/* Of the one thread that is watched. The numbers are those of its turns. */
static struct watch {
    struct thread_of_block *thread;
    uint64_t *last_turns; /* for each site */
    uint64_t began;
    uint64_t followed_from;
    uint64_t pauses; /* that it had made by then */
} watch;

uint64_t loops_free_turns(const struct running_launch *launch)
{
    uint64_t most = check_settings()->most_turns;
    uint64_t sharing = launch->translation->waits ? launch->thread_count : 1;
    return most ? MAX(most / sharing / 2, FOLLOWED_TURNS) : UINT64_MAX;
}

/* The watched thread may have ended, or wait for the one that is stuck. */
static bool takes_over(const struct thread_of_block *thread)
{
    if (thread == watch.thread)
        return thread->turns == thread->block->free_turns + 1;
    return !watch.thread || watch.thread->turns <= thread->block->free_turns ||
           thread->turns > watch.thread->turns + FOLLOWED_TURNS;
}

static void begin_watch(struct thread_of_block *thread)
{
    if (watch.thread)
        watch.thread->is_followed = false;

    g_free(watch.last_turns);
    watch = (struct watch){thread, g_new0(uint64_t, launch_of(thread)->translation->sites.count),
                           .began = thread->turns};
}

static void follow(struct thread_of_block *thread)
{
    thread->is_followed = thread->is_watched = true;
    watch.followed_from = thread->turns;
    watch.pauses = running(thread)->pauses;
    history_begin();
}

/* Of those that have turned since then. A caller's sites come before its callee's. */
static unsigned outermost_loop(const struct thread_of_block *thread, uint64_t since)
{
    const struct translation *translation = launch_of(thread)->translation;
    const struct ptx_site *outermost = NULL;
    FOR_EACH (site, translation->sites) {
        if (watch.last_turns[site - translation->sites.items] >= since &&
            (!outermost ||
             (site->function == outermost->function && site->loop_start <= outermost->loop_start)))
            outermost = site;
    }
    return outermost - translation->sites.items;
}

static char *loop_text(enum repetition repetition, uint64_t turns)
{
    if (repetition == REPEATS_NOT)
        return g_strdup_printf(LOOP_GOES_ON "%" PRIu64, turns);
    return g_strdup(repetition == REPEATS_FOREVER ? LOOP_IS_ENDLESS : LOOP_REPEATS);
}

static void tell_loop(struct thread_of_block *thread, unsigned site)
{
    enum repetition repetition =
        find_repetition(launch_of(thread)->kernel, running(thread)->pauses != watch.pauses);
    unsigned loop = outermost_loop(thread, repetition ? watch.followed_from : watch.began);

    g_autofree char *what = loop_text(repetition, thread->turns - watch.began);
    g_autofree char *comparisons = loop == site ? explain_branch(thread) : NULL;
    tell_fault(thread, loop, what, comparisons);
}

/* It goes on for a while, to end on a turn of the outermost loop, whose comparisons count. */
static bool has_seen_enough(const struct thread_of_block *thread, unsigned site)
{
    uint64_t share = MAX((thread->turns - watch.followed_from) / FOLLOWED_TURNS,
                         history_last_step() / FOLLOWED_STEPS);
    return share > 1 || (share == 1 && site == outermost_loop(thread, watch.followed_from));
}

void loops_note_turn(struct thread_of_block *thread, unsigned site)
{
    if (takes_over(thread))
        begin_watch(thread);
    if (thread != watch.thread)
        return;

    watch.last_turns[site] = thread->turns;
    if (thread->turns - watch.began == thread->block->free_turns)
        follow(thread);
    if (!watch.followed_from || !has_seen_enough(thread, site))
        return;

    tell_loop(thread, site);
    scheduler_end_launch(running(thread), CODE_CUDA_ERROR_LAUNCH_TIMEOUT);
}
