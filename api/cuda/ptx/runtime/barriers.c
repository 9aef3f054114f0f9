#include "api/cuda/ptx/runtime/barriers.h"

#include "api/cuda/ptx/runtime/telling.h"

void barriers_note_access(struct thread_of_block *thread, unsigned site)
{
    const struct ptx_site *known = site_of(thread, site);
    struct passage *passage = &running(thread)->passage;
    if (known->access == KIND_READ || known->space == PTX_PARAMETER || known->space == PTX_LOCAL)
        return;

    passage->store_site = site + 1;
    passage->barriers_before_store = passage->barriers;
}

/* A compiler may write one barrier of the source twice. */
static bool wait_at_one(const struct running_thread *first, const struct running_thread *second)
{
    struct ptx_place a = site_of(&first->visible, first->site)->statement->place;
    struct ptx_place b = site_of(&second->visible, second->site)->statement->place;
    return first->site == second->site || (a.line && a.line == b.line && a.file == b.file);
}

/* Other barriers, and those with a count, are there for threads that do different work. */
void barriers_note_opening(struct running_launch *launch, unsigned number)
{
    if (number != 0 || launch->barriers[number].wanted != 0)
        return;

    const struct running_thread *first = NULL;
    for (unsigned i = 0; i < launch->thread_count; i++) {
        struct running_thread *thread = &launch->threads[i];
        if (thread->state != THREAD_AT_BARRIER || thread->barrier != number)
            continue;

        first = first ?: thread;
        thread->passage.barriers++;
        if (!wait_at_one(first, thread))
            tell_mistake(&first->visible, first->site, DIVERGENCE_TEXT, NULL);
    }

    for (unsigned i = 0; first && i < launch->thread_count; i++) {
        struct running_thread *thread = &launch->threads[i];
        if (thread->state == THREAD_ENDED && !thread->passage.missed_site)
            thread->passage.missed_site = first->site + 1;
    }
}

/* One that made the same last store, but after the barrier that `ended` missed; or NULL. */
static const struct running_thread *find_later(const struct running_launch *launch,
                                               const struct passage *ended)
{
    for (unsigned i = 0; i < launch->thread_count; i++) {
        const struct passage *other = &launch->threads[i].passage;
        if (other->store_site == ended->store_site &&
            other->barriers_before_store > ended->barriers)
            return &launch->threads[i];
    }
    return NULL;
}

void barriers_end_block(const struct running_launch *launch)
{
    const struct passage *tried = NULL;
    for (unsigned i = 0; i < launch->thread_count; i++) {
        const struct passage *own = &launch->threads[i].passage;
        if (!own->missed_site || !own->store_site || own->barriers_before_store != own->barriers ||
            (tried && memcmp(tried, own, sizeof *own) == 0))
            continue;

        tried = own;
        const struct running_thread *later = find_later(launch, own);
        if (later)
            tell_mistake(&later->visible, own->missed_site - 1, DIVERGENCE_TEXT, NULL);
    }
}
