/*
 * Unwinding takes microseconds. So each site remembers where on the stack its return addresses
 * lay, and a later call at the same depth only checks that they are there again.
 */
#include "collector/recorder/attachments/sites.h"

#include <string.h>
#include <unwind.h>

#include "collector/recorder/journal/arena.h"

enum {
    BUCKET_BITS = 10,
    LONGEST_CHAIN = 64,
    /* How far below a frame's top its return address is looked for. */
    SEARCHED_WORDS = 1024,
};

struct unwinding {
    const uint64_t *frame;
    const void *caller;
    struct known_site site;
};

static PER_JOURNAL const struct known_site *_Atomic buckets[1 << BUCKET_BITS];

struct journal_site *sites_add(uint16_t *number)
{
    struct journal *journal = session.journal;
    struct journal_site *site =
        journal->site_count < JOURNAL_SITES ? arena_take_cell(sizeof *site) : NULL;
    if (site) {
        journal->sites[journal->site_count] = session_offset(site);
        *number = ++journal->site_count;
    }
    return site;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct unwinding *unwinding = argument;
    struct known_site *site = &unwinding->site;
    uint64_t address = _Unwind_GetIP(context);
    if (site->count == 0 && address != (uint64_t)unwinding->caller)
        return _URC_NO_REASON;

    /* This is the top of the frame that will return to the address. */
    const uint64_t *top = (const uint64_t *)_Unwind_GetCFA(context);
    for (const uint64_t *place = top - 1;
         address && place >= unwinding->frame && top - place <= SEARCHED_WORDS; place--) {
        if (*place == address) {
            site->frames[site->count++] = (struct known_frame){address, place - unwinding->frame};
            return site->count < JOURNAL_SITE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
        }
    }
    return _URC_END_OF_STACK;
}

/* Apart, so that a known site needs no large frame. */
static __attribute__((noinline)) const struct known_site *
learn(const struct known_site *_Atomic *bucket, const void *frame, const void *caller, size_t depth)
{
    struct unwinding unwinding = {frame, caller, {.depth = depth}};
    _Unwind_Backtrace(visit_frame, &unwinding);

    LOCK_SCOPE;
    size_t size = offsetof(struct known_site, frames[unwinding.site.count]);
    struct known_site *known = arena_take_cell(size);
    struct journal_site *site = known ? sites_add(&unwinding.site.number) : NULL;
    if (!site)
        return NULL;

    memcpy(known, &unwinding.site, size);
    for (int i = 0; i < known->count; i++)
        site->addresses[i] = known->frames[i].address;
    known->next = *bucket;
    *bucket = known;
    return known;
}

static const struct known_site *find(const struct thread *thread, const void *caller)
{
    const char *frame = thread->nesting.wrapper;
    if (frame < thread->stack_low || frame >= thread->stack_high)
        return NULL;

    size_t depth = thread->stack_high - frame;
    uint64_t hash = (depth ^ (uint64_t)caller << 16) * HASH_FACTOR;
    const struct known_site *_Atomic *bucket = &buckets[hash >> (64 - BUCKET_BITS)];

    int length = 0;
    for (const struct known_site *known = *bucket; known; known = known->next, length++) {
        if (known->depth == depth && site_is_on_stack(known, frame))
            return known;
    }

    if (length >= LONGEST_CHAIN || session.journal->site_count == JOURNAL_SITES)
        return NULL;
    return learn(bucket, frame, caller, depth);
}

uint16_t sites_native(const struct thread *thread, const void *caller)
{
    const struct known_site *known = find(thread, caller);
    return known ? known->number : 0;
}

uint16_t sites_native_anew(const struct thread *thread, const void *caller, struct site_memo *memo)
{
    const struct known_site *known = find(thread, caller);
    *memo = (struct site_memo){known ? thread->nesting.wrapper : NULL, known};
    return known ? known->number : 0;
}
