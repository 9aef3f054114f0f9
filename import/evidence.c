#include "import/evidence.h"

#include <signal.h>

#include "core/report/frames.h"
#include "import/api_import.h"

enum {
    MOST_HANDLER_FRAMES = 8,
    FUNCTION_ALIGNMENT = 16,
};

/* ---- The error code */

bool evidence_mentions_api(struct span before)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (api_imports[api]->is_mentioned(span_last(before, ERROR_NEARNESS)))
            return true;
    }
    return false;
}

enum api_id evidence_find_error(struct fault *fault, struct span before, struct span after)
{
    before = span_last(before, ERROR_NEARNESS);
    after = span_part(after, 0, ERROR_NEARNESS);
    for (enum api_id api = 0; api < API_ID_COUNT; api++) {
        if (api_imports[api]->find_error(before, after, fault))
            return api;
    }
    return 0;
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

/*
 * backtrace_symbols() has no name for the kernel's return from a handler. Unlike most places that a
 * call returns to, it is aligned as a function is. So is, in some builds, the caller of main().
 */
static bool is_return_from_handler(const struct stack *stack, size_t index)
{
    const struct frame *frame = &stack->frames.items[index];
    if (index > MOST_HANDLER_FRAMES || index + 2 >= stack->frames.count)
        return false;

    /* With debug symbols it gets the name of the function before it. */
    if (index == 0 && is_named(frame, "^_*(?:funlockfile|killpg|(?:GI___)?sigaction)$"))
        return true;

    bool is_in_libc = frame->module &&
                      g_regex_match(pattern_of("\\blib(?:c|pthread)[.-]"), frame->module, 0, NULL);
    return is_in_libc && frame->address % FUNCTION_ALIGNMENT == 0 &&
           (!frame->function || is_named(frame, "^killpg$")) &&
           (index == 0 || frame_owner(frame - 1) != OWNER_SYSTEM) &&
           !is_named(frame + 1, "^__libc_start_main");
}

/* LLVM shows the kernel's return from its handler as a nameless place in the C library. */
static size_t handler_length(const struct stack *stack, bool is_from_handler)
{
    bool in_llvm_handler = false;
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct frame *frame = &stack->frames.items[i];
        if (is_named(
                frame,
                "^(?:<signal handler "
                "called>|__restore_rt|_sigtramp|__kernel_rt_sigreturn|.*rust_begin_unwind)$") ||
            (is_from_handler && is_return_from_handler(stack, i)))
            return i + 1;
        if (in_llvm_handler && frame_owner(frame) == OWNER_SYSTEM)
            return i + 1;
        in_llvm_handler = in_llvm_handler || is_named(frame, "^llvm::sys::PrintStackTrace");
    }
    return 0;
}

bool evidence_drop_handler(struct stack *stack, bool is_from_handler)
{
    size_t length = handler_length(stack, is_from_handler);
    if (length == stack->frames.count)
        return length > 0;

    for (size_t i = 0; i < length; i++) {
        frame_clear(&stack->frames.items[0]);
        list_remove(&stack->frames, 0);
    }
    return length > 0;
}
