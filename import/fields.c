#include "import/fields.h"

#include <signal.h>

#include "core/base/paths.h"
#include "stack/scopes.h"

enum {
    ARGUMENT_LIMIT = 32,
    VALUE_LIMIT = 256,
    BACK_REFERENCE_LIMIT = 12,
};

static struct span take_length(struct span *rest, size_t length)
{
    struct span taken = span_part(*rest, 0, length);
    *rest = span_from(*rest, length);
    return taken;
}

static bool word_ends_at(struct span span, size_t index)
{
    return span.gaps[index] > GAP_CUT && span.text[index - 1] != '/';
}

struct span field_take_word(struct span *rest)
{
    size_t length = 1;
    while (length < rest->length && !word_ends_at(*rest, length))
        length++;
    return take_length(rest, length);
}

struct span field_take_last_word(struct span *rest)
{
    bool record_follows = rest->length && rest->gaps[rest->length] != GAP_END;
    if (record_follows && !span_has_gap(*rest, GAP_SPACE))
        return take_length(rest, rest->length);
    return field_take_word(rest);
}

/* The length of ".so.2.10.0" or ".dylib" at the start, if it ends a path; else 0. */
static size_t library_suffix(struct span span)
{
    struct span rest = span;
    if (!span_take(&rest, ".so") && !span_take(&rest, ".dylib") && !span_take(&rest, ".dll"))
        return 0;

    int version = 0;
    while (span_at(rest, 0) == '.' && g_ascii_isdigit(span_at(rest, 1))) {
        rest = span_from(rest, 1);
        span_take_number(&rest, &version);
    }
    return !rest.length || rest.gaps[0] ? span.length - rest.length : 0;
}

struct span field_take_module(struct span *rest)
{
    for (size_t at = 1; at < rest->length; at++) {
        if (rest->gaps[at] == GAP_SPACE && rest->text[at - 1] != '/')
            break;

        size_t suffix = rest->text[at] == '.' ? library_suffix(span_from(*rest, at)) : 0;
        if (suffix)
            return take_length(rest, at + suffix);
    }
    return field_take_word(rest);
}

bool field_take_source(struct span *rest, struct frame *frame)
{
    struct match match;
    if (!span_find(*rest, "^((?:[A-Z]:)?[^:\"]{1,1024}):(?=\\d)", &match))
        return false;

    /* Prose can have a colon and a number too, but has spaces and names no file. */
    struct span path = match.groups[1];
    if (span_has_gap(path, GAP_SPACE) && !span_find(path, "/.*\\.\\w{1,4}$", NULL))
        return false;

    frame->file = span_path(path);
    *rest = match.after;
    return span_take_number(rest, &frame->line);
}

/* The length of "name=" or "name@entry=" at the start, or 0. */
static size_t name_length(struct span span)
{
    size_t length = 0;
    while (length < span.length && (length == 0 || span.gaps[length] != GAP_SPACE) &&
           (g_ascii_isalnum(span.text[length]) || strchr("_@#$", span.text[length])))
        length++;
    return length && span_at(span, length) == '=' ? length + 1 : 0;
}

bool field_is_arguments(struct span rest)
{
    return span_take(&rest, "(") && (name_length(rest) || span_starts(rest, "...)"));
}

static struct span take_value(struct span *rest)
{
    size_t at = 0;
    while (at < rest->length && !(rest->text[at] == ',' && name_length(span_from(*rest, at + 1)))) {
        bool is_group = strchr("({", rest->text[at]);
        at = is_group ? span_skip_brackets(*rest, at) : MAX(span_skip_literal(*rest, at), at + 1);
    }

    struct span value = take_length(rest, at);
    span_take(rest, ",");
    return value;
}

/* gdb writes "n=n@entry=6" for a value that is as it was on entry, else "n=7, n@entry=6". */
static void add_argument(struct frame *frame, struct span name, struct span value)
{
    if (memchr(name.text, '@', name.length) || frame->arguments.count == ARGUMENT_LIMIT)
        return;

    value = span_from(value, name_length(value));
    *list_add(&frame->arguments) = (struct pair){
        .name = span_solid(span_part(name, 0, name.length - 1)),
        .value = span_prose(span_part(value, 0, VALUE_LIMIT)),
    };
}

void field_take_arguments(struct span *rest, struct frame *frame)
{
    struct span group = take_length(rest, span_skip_brackets(*rest, 0));
    bool is_closed = span_at(group, group.length - 1) == ')';
    struct span list = span_part(group, 1, group.length - is_closed);

    while (name_length(list)) {
        struct span name = take_length(&list, name_length(list));
        add_argument(frame, name, take_value(&list));
    }
}

/* Where the path starts in "function path", given that a line may break inside either. */
static size_t path_start(struct span both)
{
    size_t earliest = 1;
    for (size_t at = 0; at < both.length; at++) {
        if (strchr(")>]", both.text[at]))
            earliest = at + 1;
    }
    if (span_starts(span_from(both, earliest), "const") && both.text[earliest - 1] == ')')
        earliest += strlen("const");

    struct span rest = span_from(both, earliest);
    const char *space = memchr(rest.gaps, GAP_SPACE, rest.length);
    if (space)
        return space - both.gaps;

    const char *slash = memchr(rest.text, '/', rest.length);
    size_t latest = slash ? (size_t)(slash - both.text) : both.length - 1;
    for (size_t at = latest; at >= earliest; at--) {
        if (both.gaps[at] == GAP_LINE)
            return at;
    }
    return earliest > 1 ? earliest : 0;
}

bool field_read_symbolized(struct span rest, struct frame *frame)
{
    static const char place[] = "\\(([^()]+?)(?::\\w+)?\\+0x([0-9a-f]+)\\)|\\(<unknownmodule>\\)"
                                "|[^:]:(?=\\d)";
    struct match match;
    if (!span_find(rest, place, &match))
        return false;

    if (span_at(match.groups[0], 0) == '(') {
        field_set_function(frame, match.before);
        frame->module = span_path(match.groups[1]);
        frame->offset = span_hex(match.groups[2]);
        return true;
    }

    size_t start = path_start(span_part(rest, 0, match.before.length + 1));
    struct span source = span_from(rest, start);
    field_set_function(frame, span_part(rest, 0, start));
    return field_take_source(&source, frame);
}

/* Each back-reference in a mangled name can double the length of what it stands for. */
static bool is_modest_symbol(const char *name)
{
    g_auto(GStrv) pieces = g_regex_split(pattern_of("[ST][0-9A-Z]{0,4}_"), name, 0);
    bool is_vast = g_str_has_prefix(name, "_Z") && g_strv_length(pieces) > BACK_REFERENCE_LIMIT;
    return !is_vast && !g_str_has_prefix(name, "_R") && !strpbrk(name, "(<[ ");
}

void field_set_function(struct frame *frame, struct span name)
{
    if (!name.length || span_starts(name, "??") || span_starts(name, "___lldb_unnamed_symbol"))
        return;

    /* nvcc makes the name of a static function unique. */
    struct match match;
    if (span_find(name, "^__nv_static_\\w+?_(?=_Z)", &match))
        name = match.after;

    g_autofree char *text = span_name(name);
    frame->function = is_modest_symbol(text) ? demangle(text) : g_steal_pointer(&text);
}

/* Without its result and its parameters. */
static char *declared_name(const char *text)
{
    const char *start = text;
    const char *end = NULL;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        if (depth == 0 && *at == '(' && !g_str_has_prefix(at, "()("))
            end = at;
        else if (depth == 0 && *at == ':')
            end = NULL;
        else if (depth == 0 && *at == ' ' && !end)
            start = at + 1;
        depth += (strchr("(<[{", *at) != NULL) - (depth > 0 && strchr(")>]}", *at));
    }
    start += strspn(start, "*&");
    return g_strndup(start, end && end > start ? (size_t)(end - start) : strlen(start));
}

void field_shorten_function(struct frame *frame)
{
    if (!frame->function || strchr("-+", frame->function[0]))
        return;

    g_autofree char *declared = frame->function;
    g_autofree char *bare = declared_name(declared);
    GString *name = g_string_new(*bare ? bare : declared);
    g_string_replace(name, "(bool)0", "false", 0);
    g_string_replace(name, "(bool)1", "true", 0);
    g_string_replace(name, "(int)", "", 0);
    g_string_replace(name, "<unnamed>", "(anonymous namespace)", 0);
    frame->function = g_string_free(name, FALSE);
}

void field_set_declared_function(struct frame *frame, struct span declaration)
{
    field_set_function(frame, declaration);
    field_shorten_function(frame);
}

char *field_program(struct span command)
{
    struct span word = field_take_word(&command);
    while (command.length && memchr(word.text, '=', word.length))
        word = field_take_word(&command);

    g_autofree char *path = span_solid(word);
    bool is_plain = path && g_regex_match(pattern_of("^[\\w./~+-]*\\w$"), path, 0, NULL);
    return is_plain ? g_strdup(path_last_name(path)) : NULL;
}

int field_signal(struct span rest)
{
    static const struct {
        const char *name;
        int signal;
    } spellings[] = {
        {"SEGV", SIGSEGV},
        {"ABRT", SIGABRT},
        {"BUS", SIGBUS},
        {"FPE", SIGFPE},
        {"ILL", SIGILL},
        {"TRAP", SIGTRAP},
        {"SYS", SIGSYS},
        {"INT", SIGINT},
        {"STOP", SIGINT},
        {"EXC_BAD_ACCESS", SIGSEGV},
        {"EXC_ARITHMETIC", SIGFPE},
        {"EXC_BAD_INSTRUCTION", SIGILL},
        {"EXC_BREAKPOINT", SIGTRAP},
        {"Segmentationfault", SIGSEGV},
        {"Abort", SIGABRT},
        {"Buserror", SIGBUS},
        {"Floating", SIGFPE},
        {"Illegalinstruction", SIGILL},
    };

    span_take(&rest, "SIG");
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (span_starts(rest, spellings[i].name))
            return spellings[i].signal;
    }
    return 0;
}
