#include "core/report/signature.h"

#include "core/base/digest.h"
#include "core/base/paths.h"
#include "core/report/frames.h"
#include "core/trace/api_model.h"

enum {
    KEY_FRAMES = 2,
};

/* Clues are parts of a key with a mark of their own, which no message or name holds. */
#define CLUE_START "|\t"
#define PASTED_END "|pasted"
#define WITHHELD_START "|withheld="

/* clang-format off */
SHAPE(signature,
      FIELD(signature, key),
      FIELD(signature, hint),
      FIELD(signature, title));
/* clang-format on */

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

/* Of a function without its parameters, which tools print in different ways. */
static size_t name_length(const char *name)
{
    size_t length = strcspn(name, "(@");
    while (g_str_has_prefix(name + length, "(anonymous"))
        length += 1 + strcspn(name + length + 1, "(@");
    return length;
}

static void add_function(GString *key, const struct frame *frame)
{
    if (!frame)
        return;

    if (frame->function) {
        g_string_append_printf(key, "|%.*s", (int)name_length(frame->function), frame->function);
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

static struct symptom_signature symptom_of(const struct fault *fault)
{
    return fault_symptom(fault)->signature(fault);
}

static bool is_on_host(const struct fault *fault)
{
    return fault->place != PLACE_KERNEL && fault->place != PLACE_COMPILER &&
           fault->place != PLACE_DRIVER;
}

static GString *make_hint(const struct report *report, const char *essence)
{
    const struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    GString *hint = g_string_new(NULL);
    g_string_printf(hint, "%d|%s", SIGNATURE_VERSION, fault_name(fault));

    if (essence && symptom_of(fault).goes_by_message) {
        add_solid_part(hint, essence);
        return hint;
    }

    add_part(hint, is_on_host(fault) ? "host" : fault_place_names[fault->place]);
    if (fault->place == PLACE_KERNEL)
        add_part(hint, fault->kernel);
    else if (fault->place == PLACE_COMPILER)
        add_named_frames(hint, stack, OWNER_COMPILER);
    else if (fault->place == PLACE_DRIVER)
        add_named_frames(hint, stack, OWNER_DRIVER);
    return hint;
}

static void add_clue(GString *key, const char *name, const char *value, size_t length)
{
    if (value)
        g_string_append_printf(key, CLUE_START "%s=%.*s", name, (int)MIN(length, strlen(value)),
                               value);
}

/* glibc writes "program: file.c:12: function: Assertion …". */
static void add_assertion_file(GString *key, const char *message)
{
    g_autofree char *place = g_strndup(message, MESSAGE_BYTES_COMPARED);
    char *end = strstr(place, ": Assertion");
    for (char *colon = strchr(place, ':'); colon && end && colon < end;
         colon = strchr(colon + 1, ':')) {
        if (g_ascii_isdigit(colon[1])) {
            *colon = '\0';
            const char *word = strrchr(place, ' ');
            add_clue(key, "asserted", path_last_name(word ? word + 1 : place), SIZE_MAX);
            return;
        }
    }
}

/* Any other message's file and line, where its essence has lost them. */
static void add_message_place(GString *key, const char *message)
{
    g_autofree char *line = g_strndup(message, MIN(strcspn(message, "\n"), MESSAGE_BYTES_COMPARED));
    g_autoptr(GRegex) pattern = g_regex_new("[\\w.+-]+\\.\\w+:\\d+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (strstr(line, "Assertion") || !g_regex_match(pattern, line, 0, &match))
        return;

    g_autofree char *place = g_match_info_fetch(match, 0);
    g_autofree char *essence = message_essence(message);
    if (!strstr(essence, place))
        add_clue(key, "at", place, SIZE_MAX);
}

static bool is_stopped_in_application(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) != OWNER_SYSTEM)
            return frame_owner(frame) == OWNER_APPLICATION;
    }
    return false;
}

/* A helper may since have moved to a header, so a pasted crash may name its caller's file. */
static void add_outer_file(GString *key, const struct stack *stack, const struct frame *helper)
{
    if (!helper || !helper->file || !g_str_has_suffix(helper->file, ".h"))
        return;

    FOR_EACH (frame, stack->frames) {
        if (frame->file && frame_owner(frame) == OWNER_APPLICATION &&
            strcmp(frame->file, helper->file) != 0) {
            add_clue(key, "file", path_last_name(frame->file), SIZE_MAX);
            return;
        }
    }
}

/* For a fault that is not on the host: whether its hint holds a name. */
static bool hint_has_name(const struct report *report)
{
    enum fault_place place = report->fault.place;
    if (place == PLACE_KERNEL)
        return report->fault.kernel != NULL;

    g_autoptr(GString) names = g_string_new(NULL);
    add_named_frames(names, report_stack(report),
                     place == PLACE_COMPILER ? OWNER_COMPILER : OWNER_DRIVER);
    return names->len > 0;
}

/* What one tool's backtrace shows and another's does not. Returns whether any names a place. */
static bool add_clues(GString *key, const struct report *report, bool has_message)
{
    const struct fault *fault = &report->fault;
    if (has_message && symptom_of(fault).goes_by_message) {
        add_assertion_file(key, fault->message);
        if (report->origin == ORIGIN_PASTED)
            add_message_place(key, fault->message);
        return true;
    }
    if (!is_on_host(fault))
        return hint_has_name(report);

    enum fault_place place = symptom_of(fault).stack_place;
    if (report->origin == ORIGIN_PASTED && place == PLACE_UNKNOWN &&
        is_stopped_in_application(report_stack(report)))
        place = PLACE_APPLICATION;
    if (place != PLACE_UNKNOWN)
        add_clue(key, "place", fault_place_names[place], SIZE_MAX);
    add_clue(key, "call", fault->call, SIZE_MAX);
    if (report->origin == ORIGIN_PASTED && fault_is_failed_call(fault) && !fault->call)
        add_clue(key, "status", status_name(fault->status), SIZE_MAX);

    const struct frame *caller = stack_user_frame(report_stack(report));
    if (caller && caller->function)
        add_clue(key, "function", caller->function, name_length(caller->function));
    if (caller && caller->file)
        add_clue(key, "file", path_last_name(caller->file), SIZE_MAX);
    if (report->origin == ORIGIN_CAPTURED)
        add_outer_file(key, report_stack(report), caller);
    return fault->call || (caller && caller->function);
}

/* What only a captured report can tell. */
static void add_captured_facts(GString *key, const struct report *report, bool has_message)
{
    const struct fault *fault = &report->fault;
    const struct stack *stack = report_stack(report);
    const struct frame *caller = stack_user_frame(stack);
    add_part(key, symptom_of(fault).place);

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

    g_autofree char *detail = message_essence(symptom_of(fault).detail);
    if (detail)
        add_solid_part(key, detail);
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
        add_clues(key, report, has_message);
    } else if (add_clues(key, report, has_message)) {
        g_string_append(key, PASTED_END);
    } else {
        /* It shows too little to be taken for any other crash. */
        add_part(key, "vague");
        add_part(key, report->id);
    }

    if (id_is_valid(report->fault.key_digest))
        g_string_append_printf(key, WITHHELD_START "%s", report->fault.key_digest);
    return g_string_free(key, FALSE);
}

static const char *withheld_digest(const char *key)
{
    const char *start = g_strrstr(key, WITHHELD_START);
    const char *digest = start ? start + strlen(WITHHELD_START) : NULL;
    return id_is_valid(digest) ? digest : NULL;
}

char *signature_key_digest(const char *key)
{
    return withheld_digest(key) ? g_strdup(withheld_digest(key)) : id_from_text(key);
}

bool signature_key_fits(const char *pasted, const char *other)
{
    if (!g_str_has_suffix(pasted, PASTED_END) || withheld_digest(other))
        return false;

    g_autofree char *others = g_strconcat(other, "|", NULL);
    for (const char *clue = pasted; (clue = strstr(clue, CLUE_START)); clue++) {
        g_autofree char *part = g_strndup(clue, strchr(clue + 1, '|') + 1 - clue);
        if (!strstr(others, part))
            return false;
    }
    return true;
}

/* ---- The title */

static void append_name(GString *title, const char *before, const char *name)
{
    if (name)
        g_string_append_printf(title, "%s%.*s", before, LONGEST_TITLE_NAME, name);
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

    SCOPED(symptom_description) description =
        fault_symptom(&report->fault)->describe(&report->fault);
    if (description.title_end)
        g_string_append(title, description.title_end);
    else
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
