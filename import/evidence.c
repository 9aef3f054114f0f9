#include "import/evidence.h"

#include <signal.h>

#include "core/report/frames.h"
#include "core/trace/api_model.h"

enum {
    NEARBY = 600,        /* characters around a message */
    LOWEST_STATUS = -72, /* of those that OpenCL's core defines */
};

/* ---- The error code */

/* With no white space, a name runs on into the next word; the longest that fits is the one. */
static const char *call_at(struct span text)
{
    const char *longest = NULL;
    for (int id = 0; id < api_call_count; id++) {
        const char *name = api_calls[id].name;
        if (span_starts(text, name) && (!longest || strlen(name) > strlen(longest)))
            longest = name;
    }
    return longest;
}

static const char *find_call(struct span text, bool wants_last)
{
    const char *call = NULL;
    for (size_t at = 0; at < text.length && (wants_last || !call); at++) {
        struct span rest = span_from(text, at);
        if (span_starts(rest, "cl") && g_ascii_isupper(span_at(rest, 2)) && call_at(rest))
            call = call_at(rest);
    }
    return call;
}

static int status_named_at(struct span text)
{
    int longest = 0;
    size_t length = 0;
    for (int status = -1; status >= LOWEST_STATUS; status--) {
        const char *name = status_name(status);
        if (name && strlen(name) > length && span_starts(text, name)) {
            longest = status;
            length = strlen(name);
        }
    }
    return longest;
}

static int status_at(struct span text)
{
    int number = 0;
    if (!span_take(&text, "-"))
        return status_named_at(text);

    span_take_number(&text, &number);
    return status_name(-number) ? -number : 0;
}

static int find_last_status(struct span text)
{
    static const char sign[] =
        "(?=CL_[A-Z])|(?:\\(|[Ee]rr(?:or)?|ERROR|code|status|returned|failed|"
        "with)[:=#]?(?=-\\d)|cl[A-Z][A-Za-z]{3,40}(?:\\(\\))?[:=](?=-\\d)";
    int status = 0;
    struct match match = {.after = text};
    while (span_find(match.after, sign, &match)) {
        if (status_at(match.after))
            status = status_at(match.after);
        match.after = span_from(match.after, 1);
    }
    return status;
}

bool evidence_mentions_opencl(struct span before)
{
    before = span_last(before, NEARBY);
    return find_call(before, false) || span_find(before, "(?i:opencl)|OCL|CL_?[A-Ze]", NULL);
}

void evidence_find_error(struct fault *fault, struct span before, struct span after)
{
    before = span_last(before, NEARBY);
    fault->status = find_last_status(before);
    if (!fault->status)
        return;

    const char *call = find_call(before, true);
    fault->call = g_strdup(call ? call : find_call(span_part(after, 0, NEARBY), false));

    /* Any library has negative codes. */
    if (!fault->call && !evidence_mentions_opencl(before))
        fault->status = 0;
}

/* ---- What the frames show */

static bool is_named(const struct frame *frame, const char *pattern)
{
    return frame->function && g_regex_match(pattern_of(pattern), frame->function, 0, NULL);
}

/* The text of an argument that is shown as `0x4006a4 "text"`, or NULL. */
static char *string_argument(const struct frame *frame, const char *name)
{
    FOR_EACH (argument, frame->arguments) {
        const char *open = argument->value ? strchr(argument->value, '"') : NULL;
        if (!open || strcmp(argument->name, name) != 0 || !g_str_has_suffix(open + 1, "\""))
            continue;

        GString *text = g_string_new_len(open + 1, (gssize)strlen(open + 1) - 1);
        g_string_replace(text, "\\\"", "\"", 0);
        return g_string_free(text, FALSE);
    }
    return NULL;
}

static char *message_in(const struct frame *frame)
{
    if (is_named(frame, "^malloc_printerr$"))
        return string_argument(frame, "str");

    g_autofree char *condition =
        is_named(frame, "assert_fail") ? string_argument(frame, "assertion") : NULL;
    return condition ? g_strdup_printf("Assertion `%s' failed.", condition) : NULL;
}

void evidence_complete_fault(struct fault *fault, const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            break;

        if (!fault->signal && is_named(frame, "^(?:__GI_)?abort$"))
            fault->signal = SIGABRT;
        if (!fault->message)
            fault->message = message_in(frame);
    }
}

bool evidence_is_waiting(const struct stack *stack)
{
    static const char waits[] =
        "futex|cond_(?:timed|clock)?wait|lll_lock_wait|sem_wait|syscall_cancel|nanosleep|"
        "psynch_cvwait|pthread_(?:clock)?join|^(?:__GI_)?_*(?:p?poll|epoll_p?wait|p?select)$";
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            break;
        if (is_named(frame, waits))
            return true;
    }
    return false;
}

int evidence_named_signal(const char *words)
{
    static const struct {
        const char *pattern;
        int signal;
    } names[] = {
        {"(?i)segfault|segmentation (?:fault|violation)|SIGSEGV", SIGSEGV},
        {"SIGABRT", SIGABRT},
        {"(?i)bus error|SIGBUS", SIGBUS},
        {"SIGFPE", SIGFPE},
        {"(?i)illegal instruction|SIGILL", SIGILL},
    };

    int signal = 0;
    int count = 0;
    for (size_t i = 0; words && i < G_N_ELEMENTS(names); i++) {
        if (g_regex_match(pattern_of(names[i].pattern), words, 0, NULL)) {
            signal = names[i].signal;
            count++;
        }
    }
    return count == 1 ? signal : 0;
}

/* LLVM shows the kernel's return from its handler as a nameless place in the C library. */
static size_t handler_length(const struct stack *stack)
{
    bool in_llvm_handler = false;
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        if (is_named(frame, "^(?:<signal handler called>|__restore_rt|_sigtramp)$"))
            return i + 1;
        if (in_llvm_handler && frame_owner(frame) == OWNER_SYSTEM)
            return i + 1;
        in_llvm_handler = in_llvm_handler || is_named(frame, "^llvm::sys::PrintStackTrace");
    }
    return 0;
}

bool evidence_drop_handler(struct stack *stack)
{
    size_t length = handler_length(stack);
    if (length == stack->frames.count)
        return length > 0;

    for (size_t i = 0; i < length; i++) {
        frame_clear(&stack->frames.items[0]);
        list_remove(&stack->frames, 0);
    }
    return length > 0;
}
