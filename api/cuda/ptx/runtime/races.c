#include "api/cuda/ptx/runtime/races.h"

#include <inttypes.h>

#include "api/cuda/ptx/runtime/telling.h"

enum {
    WIDEST_STORE = 32,
    SHARED_BYTES = SHARED_MEMORY_SIZE + 2048, /* with the gap before what a launch sizes */
};

struct touch {
    uint64_t time;
    uint32_t site;
    uint16_t thread;
    bool is_strong; /* atomic or volatile */
};

/* Time never starts anew, so nothing here needs clearing. */
static struct byte_state {
    struct touch write;
    struct touch reads[2]; /* of two threads */
} bytes[SHARED_BYTES];

static uint64_t now;
static uint64_t block_ordered;
static uint64_t warp_ordered[MOST_BLOCK_THREADS / WARP_SIZE];
static uint64_t lane_ordered[MOST_BLOCK_THREADS][WARP_SIZE]; /* with each of its warp's */
static uint64_t lock_used[MOST_BLOCK_THREADS];

struct race {
    struct thread_of_block thread;
    unsigned site;
    uint64_t offset;
    unsigned size; /* 0 for no race */
    struct touch rival;
};

/* A store that is a race if it changes these bytes. */
static struct race pending;
static char bytes_before[WIDEST_STORE];

static void tell_race(const struct race *race)
{
    const struct running_launch *launch = launch_of(&race->thread);
    const struct ptx_site *other = site_of(&race->thread, race->rival.site);
    const uint32_t *size = launch->block.size;
    unsigned number = race->rival.thread;

    g_autofree char *kind = access_text(&race->thread, race->site, race->size);
    g_autofree char *what = g_strconcat("Race on a __shared__ ", kind, NULL);
    g_autofree char *variable = variable_text(launch, SHARED_WINDOW + race->offset);
    g_autofree char *details = g_strdup_printf(
        INDENT "with a %s by thread (%u,%u,%u) at line %d\n%s",
        other->access == KIND_READ ? "read" : "write", number % size[0], number / size[0] % size[1],
        number / size[0] / size[1], other->statement->place.line, variable);
    tell_mistake(&race->thread, race->site, what, details);
}

static void settle_pending(void)
{
    if (pending.size &&
        memcmp(bytes_before, pending.thread.block->shared + pending.offset, pending.size) != 0)
        tell_race(&pending);
    pending.size = 0;
}

/* ---- Order */

void races_order_block(void)
{
    settle_pending();
    block_ordered = now;
}

void races_order_lanes(unsigned first, uint32_t lanes)
{
    if (lanes == UINT32_MAX) {
        warp_ordered[first / WARP_SIZE] = now;
        return;
    }

    uint64_t joined[WARP_SIZE] = {0};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        for (unsigned other = 0; (lanes >> lane & 1) && other < WARP_SIZE; other++)
            joined[other] =
                lanes >> other & 1 ? now : MAX(joined[other], lane_ordered[first + lane][other]);
    }
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        if (lanes >> lane & 1)
            memcpy(lane_ordered[first + lane], joined, sizeof joined);
    }
}

/* Which lock guards what is not known, so any that both have used since may have ordered them. */
static bool comes_before(const struct touch *earlier, unsigned thread)
{
    if (earlier->time <= block_ordered || earlier->thread == thread ||
        earlier->time < MIN(lock_used[earlier->thread], lock_used[thread]))
        return true;

    return earlier->thread / WARP_SIZE == thread / WARP_SIZE &&
           earlier->time <= MAX(warp_ordered[thread / WARP_SIZE],
                                lane_ordered[thread][earlier->thread % WARP_SIZE]);
}

/* ---- Accesses */

static const struct touch *find_rival(const struct byte_state *byte, const struct touch *own,
                                      bool writes)
{
    const struct touch *earlier[] = {&byte->write, &byte->reads[0], &byte->reads[1]};
    for (size_t i = 0; i < (writes ? G_N_ELEMENTS(earlier) : 1); i++) {
        if (!comes_before(earlier[i], own->thread) && !(own->is_strong && earlier[i]->is_strong))
            return earlier[i];
    }
    return NULL;
}

static void note_race(const struct race *race, bool writes)
{
    if (!writes)
        return tell_race(race);

    pending = *race;
    pending.size = MIN(race->size, WIDEST_STORE);
    memcpy(bytes_before, race->thread.block->shared + race->offset, pending.size);
}

void races_note_access(const struct thread_of_block *thread, uint64_t offset, unsigned size,
                       unsigned site)
{
    const struct ptx_site *known = site_of(thread, site);
    bool writes = known->access != KIND_READ;
    struct touch own = {++now, site, thread->number, known->is_strong};
    settle_pending();
    if (known->may_lock)
        lock_used[thread->number] = now;

    bool may_tell = !launch_of(thread)->told_sites[site];
    for (uint64_t at = offset; at < MIN(offset + size, SHARED_BYTES); at++) {
        struct byte_state *byte = &bytes[at];
        const struct touch *rival = may_tell ? find_rival(byte, &own, writes) : NULL;
        if (rival)
            note_race(&(struct race){*thread, site, offset, size, *rival}, writes);
        may_tell &= !rival;

        if (writes)
            byte->write = own;
        else
            byte->reads[!comes_before(&byte->reads[0], own.thread)] = own;
    }
}
