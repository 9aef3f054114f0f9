/*
 * A failed assert in a kernel, of which each failing thread prints a line:
 *
 *     lookup.cu:212: void gather(int *): block: [54,0,0], thread: [3,0,0] Assertion `i < n` failed.
 */
#include "api/cuda/import/faults.h"

enum {
    LONGEST_PLACE = 4000
};

/* A function that returns a value, or is a functor's, is one that the kernel called. */
static char *kernel_in(struct span declaration)
{
    SCOPED(frame) frame = {0};
    struct match match;
    if (span_find(declaration, "\\[with", &match))
        declaration = match.before;

    bool is_bare = span_find(declaration, "^\\w+$", NULL) && !span_starts(declaration, "unknown");
    if ((!is_bare && !span_starts(declaration, "void")) ||
        span_find(declaration, "operator\\(|lambda", NULL))
        return NULL;

    field_set_declared_function(&frame, declaration);
    return TAKE(frame.function);
}

static bool read_assertion(struct crashes *crashes, const struct match *record)
{
    struct match place = {0};
    span_find(span_last(record->before, LONGEST_PLACE), "^(.*[\\w>]):(\\d{1,9}):(.*?):?$", &place);

    g_autofree char *file = span_path(span_last_word(place.groups[1]));
    g_autofree char *kernel = kernel_in(place.groups[3]);
    g_autofree char *condition = span_prose(record->groups[3]);
    g_autofree char *message = g_strdup_printf("%s:%d: Assertion `%s` failed.", file ?: "?",
                                               span_decimal(place.groups[2]), condition);

    /* The lines of several threads run into each other at times, so the condition alone counts. */
    const char *earlier = crashes->current.fault.message;
    if (is_assertion_message(earlier)) {
        g_autofree char *first = message_essence(earlier);
        g_autofree char *second = message_essence(message);
        if (crashes->current.fault.kind == FAULT_DEVICE && !printed_texts_differ(first, second))
            return true;
        crashes_end(crashes);
    }

    struct crash *crash = cuda_begin_fault(crashes, record, (struct span){0});
    crash->fault.message = g_steal_pointer(&message);
    circumstances_set(&crash->fault.kernel, g_steal_pointer(&kernel));
    cuda_set_thread(crash, record->groups[2], record->groups[1]);
    crash->has_begun = true;
    return true;
}

const struct rule cuda_assertion_rules[] = {
    {"block:\\[([\\d,]{5,32})\\],thread:\\[([\\d,]{5,32})\\]Assertion`(.{1,1000}?)[`']failed\\.?",
     read_assertion, NULL},
    {0},
};
