#include "import/threads.h"

enum {
    PAGE_MASK = 0xfff /* the bits of an address that are the same in every run */
};

bool frames_agree(const struct frame *a, const struct frame *b)
{
    if (a->address && b->address)
        return (a->address & PAGE_MASK) == (b->address & PAGE_MASK) &&
               (!a->function || !b->function || strcmp(a->function, b->function) == 0);
    return g_strcmp0(a->function, b->function) == 0 && a->line == b->line;
}

bool threads_agree(const struct thread *a, const struct thread *b)
{
    size_t i = 0;
    FOR_EACH (other, b->frames) {
        while (i < a->frames.count && a->frames.items[i].number < other->number)
            i++;

        bool is_in_both = i < a->frames.count && a->frames.items[i].number == other->number;
        if (is_in_both && !frames_agree(&a->frames.items[i].frame, &other->frame))
            return false;
    }
    return a->is_python == b->is_python;
}

void thread_absorb(struct thread *thread, struct thread *other)
{
    struct thread merged = {
        .number = thread->number ? thread->number : other->number,
        .id = thread->id ? thread->id : other->id,
        .name = thread->name ? TAKE(thread->name) : TAKE(other->name),
        .is_python = thread->is_python,
    };

    size_t i = 0;
    size_t j = 0;
    while (merged.frames.count < FRAME_LIMIT) {
        int own = i < thread->frames.count ? thread->frames.items[i].number : INT_MAX;
        int others = j < other->frames.count ? other->frames.items[j].number : INT_MAX;
        if (own == INT_MAX && others == INT_MAX)
            break;

        bool takes_own =
            own < others || (own == others && (thread->frames.items[i].frame.function ||
                                               !other->frames.items[j].frame.function));
        struct numbered_frame *next =
            takes_own ? &thread->frames.items[i] : &other->frames.items[j];
        *list_add(&merged.frames) = TAKE(*next);
        i += own <= others;
        j += others <= own;
    }

    thread_clear(other);
    thread_clear(thread);
    *thread = merged;
}

void thread_clear(struct thread *thread)
{
    FOR_EACH (entry, thread->frames)
        frame_clear(&entry->frame);
    g_free(thread->frames.items);
    g_free(thread->name);
    *thread = (struct thread){0};
}

static bool shows_a_fault(const struct thread *thread)
{
    static const char *const signs[] = {
        "abort",        "__GI_abort", "raise", "__GI_raise", "<signal handler called>",
        "__restore_rt", NULL,
    };

    FOR_EACH (entry, thread->frames) {
        if (entry->frame.function && name_index(signs, entry->frame.function) >= 0)
            return true;
    }
    return false;
}

/* With no better sign it is the lowest number: a core's faulting thread, or the main thread. */
static struct thread *likeliest_thread(const struct crash *crash)
{
    struct thread *lowest = crash->threads.items;
    struct thread *faulting = NULL;
    FOR_EACH (thread, crash->threads) {
        if (thread->number == 0 || thread->number == crash->faulting_thread)
            return thread;
        if (!faulting && shows_a_fault(thread))
            faulting = thread;
        if (thread->number < lowest->number)
            lowest = thread;
    }
    return faulting ? faulting : lowest;
}

/* The stop line names no thread, but is the start of one in the list that follows it. */
static void absorb_own_listing(struct crash *crash)
{
    struct thread *first = crash->threads.items;
    for (size_t i = 1; first->number == 0 && i < crash->threads.count; i++) {
        struct thread *other = &crash->threads.items[i];
        bool may_be_it = !crash->faulting_thread || other->number == crash->faulting_thread;
        if (may_be_it && threads_agree(first, other)) {
            thread_absorb(first, other);
            list_remove(&crash->threads, i);
        }
    }
}

void threads_put_in_order(struct crash *crash)
{
    for (size_t i = crash->threads.count; i-- > 0;) {
        if (crash->threads.items[i].frames.count == 0) {
            thread_clear(&crash->threads.items[i]);
            list_remove(&crash->threads, i);
        }
    }
    if (crash->threads.count == 0)
        return;

    struct thread *first = crash->threads.items;
    struct thread *place = likeliest_thread(crash);
    struct thread faulting = *place;
    memmove(first + 1, first, (place - first) * sizeof *first);
    *first = faulting;
    if (!crash->is_from_systemd)
        absorb_own_listing(crash);
}
