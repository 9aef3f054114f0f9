#include "core/signature.h"

#include "core/api_constants.h"
#include "core/frames.h"
#include "core/paths.h"

enum {
    KEY_FRAMES = 2,
    LONGEST_MESSAGE = 1000,
    LONGEST_NAME = 80,
};

/* clang-format off */
SHAPE(signature,
      FIELD(signature, key),
      FIELD(signature, hint),
      FIELD(signature, title));
/* clang-format on */

/* Applied in order to a message's first line. */
static const struct {
    const char *pattern;
    const char *replacement;
} message_edits[] = {
    {"^.*?(Assertion\\b)", "\\1"},
    {"(?:/[^\\s/:'\"]+){2,}(?::\\d+)*", "PATH"},
    {"\\b0x[0-9a-fA-F]{5,}\\b|\\b\\d{4,}\\b", "N"},
    {"\\s+", " "},
};

static GRegex *const *message_patterns(void)
{
    static GRegex *patterns[G_N_ELEMENTS(message_edits)];
    static size_t compiled;
    if (g_once_init_enter(&compiled)) {
        for (size_t i = 0; i < G_N_ELEMENTS(message_edits); i++)
            patterns[i] = g_regex_new(message_edits[i].pattern, 0, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    return patterns;
}

char *message_essence(const char *message)
{
    if (!message)
        return NULL;

    message += strspn(message, " \n");
    char *text = g_utf8_make_valid(message, (gssize)MIN(strcspn(message, "\n"), LONGEST_MESSAGE));
    for (size_t i = 0; i < G_N_ELEMENTS(message_edits); i++) {
        g_autofree char *before = text;
        text = g_regex_replace(message_patterns()[i], before, -1, 0, message_edits[i].replacement,
                               0, NULL);
        if (!text)
            text = g_steal_pointer(&before);
    }
    return g_strstrip(text);
}

/* ---- The key and the hint */

static void add_part(GString *key, const char *part)
{
    g_string_append_printf(key, "|%s", part ? part : "");
}

/* Without spaces and quote marks, which mail adds and loses. */
static void add_solid_part(GString *key, const char *part)
{
    g_string_append_c(key, '|');
    for (; *part; part++) {
        if (*part != ' ' && *part != '>')
            g_string_append_c(key, *part);
    }
}

/* A function without its parameters, which tools print in different ways. */
static void add_function(GString *key, const struct frame *frame)
{
    if (!frame)
        return;

    if (frame->function) {
        const char *name = frame->function;
        size_t length = *name ? 1 + strcspn(name + 1, "(@") : 0;
        g_string_append_printf(key, "|%.*s", (int)length, name);
    } else {
        g_string_append_printf(key, "|%s+%" G_GINT64_MODIFIER "x", path_last_name(frame->module),
                               frame->module ? frame->offset : 0);
    }
}

static void add_named_frames(GString *key, const struct stack *stack, enum frame_owner owner)
{
    int added = 0;
    FOR_EACH (frame, stack->frames) {
        if (added < KEY_FRAMES && frame->function && frame_owner(frame) == owner) {
            add_function(key, frame);
            added++;
        }
    }
}

/* Two of the user's frames, as the innermost is often a helper that every caller shares. */
static void add_caller(GString *key, const struct stack *stack)
{
    const struct frame *caller = stack_user_frame(stack);
    if (!caller)
        return;

    add_function(key, caller);
    add_part(key, path_last_name(caller->file ? caller->file : caller->module));
    add_named_frames(key, stack, OWNER_APPLICATION);
}

static GString *make_hint(const struct report *report, const char *essence)
{
    const struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    GString *hint = g_string_new(NULL);
    g_string_printf(hint, "%d|%s", SIGNATURE_VERSION, fault_name(fault));

    if (essence && fault->kind == FAULT_SIGNAL) {
        add_solid_part(hint, essence);
        return hint;
    }

    add_part(hint, fault_place_names[fault->place]);
    if (fault->place == PLACE_KERNEL)
        add_part(hint, fault->kernel);
    else if (fault->place == PLACE_COMPILER)
        add_named_frames(hint, stack, OWNER_COMPILER);
    else if (fault->place == PLACE_DRIVER)
        add_named_frames(hint, stack, OWNER_DRIVER);
    else
        add_function(hint, stack_user_frame(stack));
    return hint;
}

/* What only a captured report can tell. */
static void add_captured_facts(GString *key, const struct report *report, bool has_message)
{
    const struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    const struct frame *caller = stack_user_frame(stack);
    add_part(key, fault_place_names[fault->place]);

    /* One assertion in a compiler is one bug, whichever kernel meets it. */
    if (fault->place == PLACE_COMPILER && has_message)
        return;

    add_part(key, fault->kernel);
    add_part(key, fault->kernel_digest);
    if (fault->place == PLACE_KERNEL) {
        add_part(key, fault_access_names[fault->access]);
        return;
    }

    add_part(key, fault->call);
    g_string_append_printf(key, "|%d", fault->status);
    add_caller(key, stack);
    if (fault->place == PLACE_APPLICATION && caller && !has_message)
        g_string_append_printf(key, "|%d", caller->line);
    if (fault->place == PLACE_UNKNOWN)
        add_part(key, report->application.name);
}

/* Where a driver dies during exit is chance, so only the application tells such crashes apart. */
static bool is_exit_race(const struct fault *fault)
{
    return fault->during_exit && (fault->place == PLACE_COMPILER || fault->place == PLACE_DRIVER);
}

static char *make_key(const struct report *report, const char *hint, bool has_message)
{
    GString *key = g_string_new(hint);
    if (is_exit_race(&report->fault)) {
        g_string_printf(key, "%d|exit", SIGNATURE_VERSION);
        add_part(key, report->application.name);
    } else if (report->origin == ORIGIN_CAPTURED) {
        add_captured_facts(key, report, has_message);
    }
    return g_string_free(key, FALSE);
}

/* ---- The title */

static void append_name(GString *title, const char *before, const char *name)
{
    if (name)
        g_string_append_printf(title, "%s%.*s", before, LONGEST_NAME, name);
}

static void append_place(GString *title, const struct report *report)
{
    const struct fault *fault = &report->fault;
    const struct frame *caller = stack_user_frame(report_stack(report));
    const char *function = caller ? caller->function : NULL;

    switch (fault->place) {
    case PLACE_KERNEL:
        append_name(title, " in ", fault->kernel ? "kernel" : "a kernel");
        append_name(title, " ", fault->kernel);
        break;
    case PLACE_COMPILER:
        append_name(title, " in ", "the compiler");
        append_name(title, " for kernel ", fault->kernel);
        break;
    case PLACE_CALL:
        append_name(title, " in ", fault->call ? fault->call : "an OpenCL call");
        append_name(title, fault->kernel ? " for kernel " : " from ",
                    fault->kernel ? fault->kernel : function);
        break;
    case PLACE_DRIVER:
        append_name(title, " in ", "the driver");
        append_name(title, fault->kernel ? " for kernel " : " for ",
                    fault->kernel ? fault->kernel : fault->call);
        break;
    case PLACE_REJECTED_CALL: {
        g_autofree char *status = api_constant_text(CONSTANTS_STATUS, (uint64_t)fault->status);
        append_name(title, " after ", status);
        append_name(title, " from ", fault->call);
        break;
    }
    case PLACE_HEAP:
        append_name(title, " on ", "a corrupt heap");
        append_name(title, " in ", function);
        break;
    default:
        append_name(title, " in ", function ? function : report->application.name);
    }
}

static char *make_title(const struct report *report)
{
    GString *title = g_string_new(fault_name(&report->fault));
    if (report->fault.access == ACCESS_STACK_OVERFLOW)
        g_string_append(title, " (stack overflow)");
    append_place(title, report);
    if (report->fault.during_exit)
        g_string_append(title, " during exit");

    g_autofree char *cut = g_string_free(title, FALSE);
    return g_utf8_make_valid(cut, -1);
}

struct signature report_signature(const struct report *report)
{
    /* Which of the allocator's checks trips is chance. */
    bool is_telling = report->fault.place != PLACE_HEAP;
    g_autofree char *essence = is_telling ? message_essence(report->fault.message) : NULL;

    struct signature signature = {.hint = g_string_free(make_hint(report, essence), FALSE)};
    signature.key = make_key(report, signature.hint, essence != NULL);
    signature.title = make_title(report);
    return signature;
}
