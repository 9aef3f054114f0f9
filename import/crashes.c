#include "import/crashes.h"

#include <signal.h>

#include "import/threads.h"
#include "import/traceback.h"

enum {
    UNNUMBERED_THREADS = 1 << 30, /* above any number that is read from text */
    NOTE_LIMIT = 16,
};

static void crash_clear(struct crash *crash)
{
    FOR_EACH (thread, crash->threads)
        thread_clear(thread);
    g_free(crash->threads.items);
    g_free(crash->device_thread);
    g_free(crash->detail);
    circumstances_clear(&crash->circumstances);
    traceback_clear(&crash->traceback);
    fault_clear(&crash->fault);
    string_list_clear(&crash->notes);
    printed_clear(&crash->printed);
    *crash = (struct crash){0};
}

bool crash_has_frames(const struct crash *crash)
{
    FOR_EACH (thread, crash->threads) {
        if (thread->frames.count)
            return true;
    }
    return false;
}

/* A debugger's run of a crash that the shell has told of is no other, unless it complains so. */
static bool is_another_run(const struct crash *a, const struct crash *b)
{
    if (!a->is_over && !b->printed.follows_prompt)
        return false;
    if (a->is_over && b->is_over && !b->threads.count && !b->fault.message)
        return printed_texts_differ(a->printed.text, b->printed.text);
    return a->printed.finding && b->printed.finding &&
           printed_texts_differ(a->printed.finding, b->printed.finding);
}

static bool shows_only_abort(const struct crash *crash)
{
    return crash->fault.kind == FAULT_SIGNAL && crash->fault.signal == SIGABRT &&
           crash->threads.count && !crash->fault.message;
}

static bool crashes_agree(const struct crash *a, const struct crash *b)
{
    if (is_another_run(a, b))
        return false;
    if (a->is_api_error && !a->threads.count && shows_only_abort(b))
        return true;
    if (b->fault.kind != a->fault.kind && (b->fault.signal || b->fault.kind != FAULT_SIGNAL))
        return false;
    if (a->fault.signal && b->fault.signal && a->fault.signal != b->fault.signal)
        return false;
    if (a->fault.message && b->fault.message && strcmp(a->fault.message, b->fault.message) != 0)
        return false;
    if (a->is_api_error && b->is_api_error &&
        (a->fault.status != b->fault.status || !tracebacks_agree(&a->traceback, &b->traceback)))
        return false;
    if (!a->threads.count || !b->threads.count)
        return true;
    return threads_agree(a->threads.items, b->threads.items);
}

static void swap_threads(struct crash *a, struct crash *b)
{
    typeof(a->threads) threads = a->threads;
    a->threads = b->threads;
    b->threads = threads;
}

static void fault_absorb(struct fault *fault, struct fault *other)
{
    if (!fault->signal)
        fault->signal = other->signal;
    if (!fault->message)
        fault->message = TAKE(other->message);
    if (!fault->kernel)
        fault->kernel = TAKE(other->kernel);
    if (!fault->has_address) {
        fault->has_address = other->has_address;
        fault->address = other->address;
    }
    if (!fault->access)
        fault->access = other->access;
}

/* What is known of another's threads comes with them. */
static void adopt_listing(struct crash *crash, struct crash *other)
{
    crash->faulting_thread = other->faulting_thread;
    crash->is_core = other->is_core;
    crash->is_from_systemd = other->is_from_systemd;
    if (!crash->printed.finding && other->printed.finding) {
        printed_clear(&crash->printed);
        crash->printed = TAKE(other->printed);
        crash->said_before = other->said_before;
        crash->said_after = other->said_after;
    }
}

static void crash_absorb(struct crash *crash, struct crash *other)
{
    fault_absorb(&crash->fault, &other->fault);
    circumstances_absorb(&crash->circumstances, &other->circumstances);
    FOR_EACH (note, other->notes)
        crash_note(crash, "%s", *note);
    crash->was_shortened |= other->was_shortened;
    crash->is_over |= other->is_over;
    if (!crash->threads.count && other->threads.count)
        adopt_listing(crash, other);

    if (other->threads.count > crash->threads.count)
        swap_threads(crash, other);
    if (other->threads.count)
        thread_absorb(crash->threads.items, other->threads.items);
}

enum rank {
    RANK_NOTHING,
    RANK_SIGNAL,
    RANK_LOADER, /* valgrind complains about the dynamic loader in programs that have no fault */
    RANK_BACKTRACE,
};

static enum rank fallback_rank(const struct crash *crash)
{
    if (!crash->threads.count)
        return crash->fault.signal || crash->fault.status ? RANK_SIGNAL : RANK_NOTHING;

    FOR_EACH (entry, crash->threads.items[0].frames) {
        if (entry->frame.function && g_str_has_prefix(entry->frame.function, "_dl_"))
            return RANK_LOADER;
    }
    return RANK_BACKTRACE;
}

void crashes_end(struct crashes *crashes)
{
    SCOPED(crash) crash = TAKE(crashes->current);
    threads_put_in_order(&crash);

    size_t count = crashes->gathered.count;
    struct crash *previous = count ? &crashes->gathered.items[count - 1] : NULL;
    bool is_whole_run = crash.is_over && (crash.printed.follows_prompt || crash.printed.finding);
    bool has_substance = crash.threads.count || crash.fault.message || crash.is_api_error;
    bool is_minor = crash.was_survived || (!has_substance && !is_whole_run);

    if (previous && !crash.was_survived && crashes_agree(previous, &crash)) {
        crash_absorb(previous, &crash);
    } else if (!is_minor) {
        *list_add(&crashes->gathered) = TAKE(crash);
    } else if (fallback_rank(&crash) > fallback_rank(&crashes->fallback)) {
        crash_clear(&crashes->fallback);
        crashes->fallback = TAKE(crash);
    }
}

/* A journal's heading has no signal. */
static bool follows_from_error(const struct crash *crash, int signal)
{
    return crash->is_api_error && !crash->was_survived && !crash->is_over &&
           (signal == SIGABRT || (signal == 0 && crash->fault.signal));
}

struct crash *crashes_begin(struct crashes *crashes, const struct match *record, int signal)
{
    struct crash *crash = &crashes->current;
    if (follows_from_error(crash, signal)) {
        crash->fault.signal = SIGABRT;
        if (crash_has_frames(crash))
            crashes_enter_thread(crashes, UNNUMBERED);
        return crash;
    }

    bool is_another = crash->is_api_error || (crash->fault.signal && crash->fault.signal != signal);
    if (is_another || crash->was_survived || crash->is_over || crash_has_frames(crash))
        crashes_end(crashes);

    crash->fault.signal = signal;
    if (!crash->fault.message && !crash->printed.finding) {
        crash->said_before = record->before;
        crash->said_after = record->after;
    }
    return crash;
}

struct crash *crashes_begin_abort(struct crashes *crashes, const struct match *record,
                                  char *message)
{
    if (crashes->current.fault.message && !follows_from_error(&crashes->current, SIGABRT))
        crashes_end(crashes);

    g_autofree char *words = message;
    struct crash *crash = crashes_begin(crashes, record, SIGABRT);
    if (crash->is_api_error)
        crash_note(crash, "The program then gave up: %s", words);
    else
        crash->fault.message = g_steal_pointer(&words);
    return crash;
}

struct crash *crashes_begin_api_error(struct crashes *crashes, const struct match *record,
                                      enum fault_kind kind)
{
    struct crash *crash = &crashes->current;
    bool goes_on = kind == FAULT_DEVICE && crash->fault.kind == FAULT_DEVICE && !crash->is_over &&
                   !crash_has_frames(crash);
    if (!goes_on && (crash->is_api_error || crash->fault.signal || crash->threads.count))
        crashes_end(crashes);

    crash->fault.kind = kind;
    crash->is_api_error = true;
    traceback_take(&crash->traceback, &crashes->traceback, record);
    return crash;
}

struct circumstances *crashes_begin_heading(struct crashes *crashes)
{
    if (crashes->current.is_over || crash_has_frames(&crashes->current))
        crashes_end(crashes);
    return &crashes->current.circumstances;
}

void crashes_note_gap(struct crashes *crashes, struct span gap)
{
    if (crashes->current.is_api_error && printed_has_prompt(gap))
        crashes_end(crashes);
}

void crash_note(struct crash *crash, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (crash->notes.count < NOTE_LIMIT && !string_list_has(&crash->notes, note))
        *list_add(&crash->notes) = g_steal_pointer(&note);
}

bool crashes_note_text(struct crashes *crashes, struct span before)
{
    struct crash *crash = &crashes->current;
    bool has_content = crash->fault.signal || crash->fault.kind != FAULT_SIGNAL ||
                       crash->threads.count || crash->names_process || crash->fault.message;
    if (has_content && !crash->has_begun) {
        if (crash->traceback.frames.count && crash->traceback.start >= before.text)
            before = span_part(before, 0, crash->traceback.start - before.text);
        crash->printed = printed_in(before);
        crash->has_begun = true;
        if (!crash->said_before.text)
            crash->said_before = before;
    }
    return crash->has_begun;
}

static struct thread *current_thread(struct crash *crash)
{
    if (crash->threads.count == 0)
        return list_add(&crash->threads);
    return &crash->threads.items[crash->threads.count - 1];
}

static bool has_listed(const struct crash *crash, int number)
{
    FOR_EACH (thread, crash->threads) {
        if (thread->number == number && thread->frames.count)
            return true;
    }
    return false;
}

struct thread *crashes_enter_thread(struct crashes *crashes, int number)
{
    struct crash *crash = &crashes->current;
    if (number == UNNUMBERED)
        number = UNNUMBERED_THREADS + (int)crash->threads.count;
    if (has_listed(crash, number))
        crashes_end(crashes);

    /* Past the limit each takes the place of the last, as gdb lists the main thread at the end. */
    struct thread *thread = current_thread(crash);
    bool is_full = crash->threads.count >= THREAD_LIMIT && thread->number != crash->faulting_thread;
    crash->was_shortened |= is_full;
    if (is_full || thread->frames.count == 0)
        thread_clear(thread);
    else
        thread = list_add(&crash->threads);

    thread->number = number;
    return thread;
}

void crashes_add_frame(struct crashes *crashes, int number, struct frame *frame)
{
    SCOPED(frame) added = TAKE(*frame);
    struct thread *thread = current_thread(&crashes->current);
    size_t count = thread->frames.count;
    const struct numbered_frame *last = count ? &thread->frames.items[count - 1] : NULL;

    if (number == UNNUMBERED)
        number = last ? last->number + 1 : 0;
    if (last && number == last->number && frames_agree(&last->frame, &added))
        return;
    if (last && number <= last->number) {
        crashes_end(crashes);
        thread = current_thread(&crashes->current);
    }

    if (thread->frames.count == FRAME_LIMIT)
        crashes->current.was_shortened = true;
    else
        *list_add(&thread->frames) = (struct numbered_frame){number, TAKE(added)};
}

void crashes_finish(struct crashes *crashes)
{
    crashes_end(crashes);
    if (crashes->gathered.count == 0 && fallback_rank(&crashes->fallback) > RANK_NOTHING)
        *list_add(&crashes->gathered) = TAKE(crashes->fallback);
}

void crashes_clear(struct crashes *crashes)
{
    FOR_EACH (crash, crashes->gathered)
        crash_clear(crash);
    g_free(crashes->gathered.items);
    crash_clear(&crashes->current);
    crash_clear(&crashes->fallback);
    traceback_clear(&crashes->traceback);
}
