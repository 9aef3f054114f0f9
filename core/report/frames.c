#include "core/report/frames.h"

#include <inttypes.h>

#include "core/base/paths.h"

enum {
    SITE_FRAMES = 3,
    LONGEST_FUNCTION = 200,
    LONGEST_UNFOLDED = 40, /* lines of one stack; deep recursion has thousands */
};

static void append_function(GString *text, const struct frame *frame)
{
    const char *name = frame->function ? frame->function : "??";
    g_string_append_printf(text, "%.*s%s", LONGEST_FUNCTION, name,
                           strlen(name) > LONGEST_FUNCTION ? "..." : "");
}

static void append_location(GString *text, const struct frame *frame)
{
    if (frame->file) {
        g_string_append_printf(text, " at %s", path_last_name(frame->file));
        if (frame->line)
            g_string_append_printf(text, ":%d", frame->line);
    } else if (frame->module) {
        g_string_append_printf(text, " in %s", path_last_name(frame->module));
        if (frame->offset)
            g_string_append_printf(text, "+%#" PRIx64, frame->offset);
    } else if (frame->address) {
        g_string_append_printf(text, " at %#" PRIx64, frame->address);
    }
}

char *frame_text(const struct frame *frame)
{
    GString *text = g_string_new(NULL);
    append_function(text, frame);

    FOR_EACH (argument, frame->arguments) {
        g_string_append_printf(text, "%s%s=%s", argument == frame->arguments.items ? " (" : ", ",
                               argument->name ? argument->name : "?",
                               argument->value ? argument->value : "?");
    }
    if (frame->arguments.count > 0)
        g_string_append_c(text, ')');

    append_location(text, frame);
    if (frame->inlined)
        g_string_append(text, " (inlined)");
    return g_string_free(text, FALSE);
}

/* Without a template's arguments, which may run to pages. */
static void append_short_function(GString *text, const struct frame *frame)
{
    const char *name = frame->function ?: "??";
    size_t end = text->len + LONGEST_FUNCTION;
    bool has_arguments = *name != '<' && !strstr(name, ".<") && !strstr(name, "operator");
    for (int depth = 0; *name && text->len < end; name++) {
        depth += has_arguments && *name == '<';
        if (depth == 0)
            g_string_append_c(text, *name);
        depth -= depth > 0 && *name == '>';
    }
}

/* The innermost callers; where the user's own lies beyond those, the first and the last two. */
static void append_callers(GString *text, const struct frame *frames, size_t count,
                           const struct frame *own)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (frame_owner(&frames[i]) == OWNER_APPLICATION)
            g_ptr_array_add(callers, (void *)&frames[i]);
    }

    unsigned depth = 0;
    bool is_deep = g_ptr_array_find(callers, own, &depth) && depth >= SITE_FRAMES;
    if (is_deep)
        g_ptr_array_remove_range(callers, 1, depth + 1 - SITE_FRAMES);

    for (unsigned i = 0; i < MIN(callers->len, SITE_FRAMES); i++) {
        g_string_append(text, i == 0 ? "" : is_deep && i == 1 ? SITE_GAP : ", from ");
        append_short_function(text, callers->pdata[i]);
        append_location(text, callers->pdata[i]);
    }
}

/* The function of a binding or a native library that the user's own Python code called, or NULL. */
static const char *called_from_python(const struct stack *site, const struct frame *own)
{
    const char *called = NULL;
    if (own == site->python_frames.items) {
        FOR_EACH (frame, site->frames) {
            if (frame_owner(frame) == OWNER_INTERPRETER)
                break;
            if (frame_owner(frame) == OWNER_APPLICATION && frame->function)
                called = frame->function;
        }
    }
    FOR_EACH (frame, site->python_frames) {
        bool is_named = frame->function && g_ascii_isalpha(*frame->function) &&
                        strcmp(path_last_name(frame->file), "__init__.py") != 0;
        if (frame + 1 == own && is_named && frame_owner(frame) == OWNER_BINDING)
            called = frame->function;
    }
    return called;
}

char *site_text(const struct stack *site)
{
    if (!site)
        return NULL;

    GString *text = g_string_new(NULL);
    const struct frame *own = stack_own_frame(site);
    const char *called = own ? called_from_python(site, own) : NULL;
    if (called)
        g_string_append_printf(text, "%.*s, from ", LONGEST_FUNCTION, called);
    append_callers(text, site->python_frames.items, site->python_frames.count, own);

    if (text->len == 0)
        append_callers(text, site->frames.items, site->frames.count, own);
    return g_string_free(text, text->len == 0);
}

/* What a frame is folded into, or NULL for one that a reader wants to see. */
static const char *noise_label(const struct frame *frame)
{
    switch (frame_owner(frame)) {
    case OWNER_SYSTEM:
        return "the system's libraries";
    case OWNER_INTERPRETER:
        return "the Python interpreter";
    case OWNER_PLUMBING:
        /* Our own frames lie among the loader's, and fold with them. */
        return (frame_api(frame, OWNER_PLUMBING) ?: api_reports[0])->plumbing_name;
    case OWNER_BINDING:
        return frame->function ? NULL : frame_api(frame, OWNER_BINDING)->binding_name;
    default:
        return NULL;
    }
}

/* The first frame says what faulted, unless it is only the machinery of aborting or waiting. */
static bool is_telling_top(const struct frame *frame)
{
    static const char *const machinery[] = {"kill", "raise", "futex", "lll_lock", "syscall"};

    for (size_t i = 0; frame->function && i < G_N_ELEMENTS(machinery); i++) {
        if (strstr(frame->function, machinery[i]))
            return false;
    }
    return frame->function || frame_owner(frame) != OWNER_SYSTEM;
}

static size_t noise_length(const struct frame *frames, size_t count, const char *label)
{
    size_t length = 1;
    while (length < count && g_strcmp0(noise_label(&frames[length]), label) == 0)
        length++;
    return length;
}

static void add_frames(struct string_list *lines, const struct frame *frames, size_t count,
                       bool fold)
{
    size_t first_line = lines->count;
    for (size_t i = 0; i < count;) {
        if (fold && lines->count - first_line == LONGEST_UNFOLDED) {
            string_list_add(lines, "    ... %zu more frames", count - i);
            return;
        }

        bool may_fold = fold && (i > 0 || !is_telling_top(frames));
        const char *label = may_fold ? noise_label(&frames[i]) : NULL;
        size_t length = label ? noise_length(frames + i, count - i, label) : 1;
        if (label) {
            string_list_add(lines, "    ... %zu frame%s in %s", length, length > 1 ? "s" : "",
                            label);
        } else {
            g_autofree char *text = frame_text(&frames[i]);
            string_list_add(lines, "#%-2zu %s", i, text);
        }
        i += length;
    }
}

struct string_list stack_lines(const struct stack *stack, bool fold)
{
    struct string_list lines = {0};
    add_frames(&lines, stack->frames.items, stack->frames.count, fold);
    if (stack->python_frames.count > 0) {
        string_list_add(&lines, "Python:");
        add_frames(&lines, stack->python_frames.items, stack->python_frames.count, fold);
    }
    return lines;
}
