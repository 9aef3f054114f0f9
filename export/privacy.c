#include "export/privacy.h"

#include "core/tokens.h"

#define HOME_PATTERN                                                                               \
    "[/\\\\](?:home\\d*|homes|Users|users|people|media)[/\\\\]([^/\\\\\\s\"':,;()]+(?: "           \
    "\\w+(?=/))?)"
#define PATH_PATTERN                                                                               \
    "(?:(?<![\\w./~*<>\\])}-])|(?<=-I)|(?<=-L)|(?<=file://))"                                      \
    "/(?!(?:usr|lib|lib64|bin|opt|etc|dev|proc|sys)/(?!home|people|users))"                        \
    "(?:[\\w.+@~%=\\x80-\\xff-]+/+)+"

#define HIDDEN_FOLDER ".../"
#define HIDDEN_NAME "HIDDEN"

enum {
    MOST_NAMES = 32,
    LONGEST_NAME = 64,
};

struct privacy {
    struct string_list names;
    GRegex *home;
    GRegex *path;
    GRegex *name; /* NULL where there is none to hide */
};

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void add_name(struct privacy *privacy, const char *name)
{
    /* These name nobody, and hiding them would spoil "3.1+debian" and "user event". */
    static const char *const defaults[] = {"debian", "fedora", "localhost", "ubuntu", "user", NULL};

    if (name && name_index(defaults, name) < 0 && strlen(name) > 1 &&
        strlen(name) <= LONGEST_NAME && privacy->names.count < MOST_NAMES &&
        !string_list_has(&privacy->names, name))
        string_list_add(&privacy->names, "%s", name);
}

static void learn_from_text(struct privacy *privacy, const char *text)
{
    if (!text)
        return;

    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(privacy->home, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        add_name(privacy, name);
    }
}

static void learn_from_stack(struct privacy *privacy, const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        learn_from_text(privacy, frame->file);
        learn_from_text(privacy, frame->module);
        FOR_EACH (argument, frame->arguments)
            learn_from_text(privacy, argument->value);
    }
    FOR_EACH (frame, stack->python_frames)
        learn_from_text(privacy, frame->file);
}

static void learn_from_report(struct privacy *privacy, const struct report *report)
{
    learn_from_text(privacy, report->application.executable);
    learn_from_text(privacy, report->fault.message);
    FOR_EACH (module, report->modules)
        learn_from_text(privacy, module->path);
    FOR_EACH (thread, report->threads)
        learn_from_stack(privacy, thread);
    FOR_EACH (site, report->trace->sites)
        learn_from_stack(privacy, site);
    FOR_EACH (setting, report->trace->environment)
        learn_from_text(privacy, setting->value);

    FOR_EACH (annotation, report->application.annotations) {
        if (annotation->name && g_regex_match_simple("^(user|host)_?(name)?$", annotation->name,
                                                     G_REGEX_RAW | G_REGEX_CASELESS, 0))
            add_name(privacy, annotation->value);
    }
}

static void learn_from_this_machine(struct privacy *privacy)
{
    const char *host = g_get_host_name();
    g_autofree char *short_host = g_strndup(host, strcspn(host, "."));

    add_name(privacy, g_get_user_name());
    add_name(privacy, g_getenv("USER"));
    add_name(privacy, host);
    add_name(privacy, short_host);
}

/* A user called "test" must not make the kernel `test` nameless. */
static bool names_code(const struct report *report, const char *name)
{
    FOR_EACH (frame, report_stack(report)->frames) {
        if (g_strcmp0(frame->function, name) == 0)
            return true;
    }
    return g_strcmp0(report->fault.kernel, name) == 0;
}

/* It takes the host of "user@host" along with the user. */
static GRegex *compile_names(const struct privacy *privacy, const struct report *report)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    FOR_EACH (name, privacy->names) {
        if (names_code(report, *name))
            continue;

        g_string_append(choices, choices->len ? "|" : "");
        for (const char *byte = *name; *byte; byte++)
            g_string_append_printf(choices, "\\x%02x", (unsigned char)*byte);
    }
    if (choices->len == 0)
        return NULL;

    g_autofree char *pattern =
        g_strdup_printf("(?<!\\w)(?:%s)(?!\\w)(?:@(?!entry)[\\w.-]+)?", choices->str);
    return compile(pattern);
}

struct privacy *privacy_new(const struct report *report)
{
    struct privacy *privacy = g_new0(struct privacy, 1);
    privacy->home = compile(HOME_PATTERN);
    privacy->path = compile(PATH_PATTERN);

    learn_from_this_machine(privacy);
    learn_from_report(privacy, report);
    privacy->name = compile_names(privacy, report);
    return privacy;
}

void privacy_free(struct privacy *privacy)
{
    string_list_clear(&privacy->names);
    g_clear_pointer(&privacy->name, g_regex_unref);
    g_regex_unref(privacy->path);
    g_regex_unref(privacy->home);
    g_free(privacy);
}

/* Text that is too much for the matcher is hidden whole. */
static char *replace(const GRegex *regex, const char *text, const char *replacement)
{
    if (!regex)
        return g_strdup(text);

    char *replaced = g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(HIDDEN_NAME);
}

char *privacy_hide(const struct privacy *privacy, const char *text)
{
    g_autofree char *nameless = replace(privacy->name, text ? text : "", HIDDEN_NAME);
    g_autofree char *homeless = replace(privacy->home, nameless, "/" HIDDEN_NAME);
    return replace(privacy->path, homeless, HIDDEN_FOLDER);
}

static void append_hidden(GString *out, const struct privacy *privacy, const char *start,
                          const char *end)
{
    g_autofree char *text = g_strndup(start, end - start);
    bool is_blank = text[strspn(text, " \t\r\n")] == '\0';

    g_autofree char *hidden = is_blank ? NULL : privacy_hide(privacy, text);
    g_string_append(out, hidden ? hidden : text);
}

char *privacy_hide_in_source(const struct privacy *privacy, const char *source)
{
    GString *out = g_string_new(NULL);
    SCOPED(token_list) tokens = tokenize(source);

    const char *rest = source;
    FOR_EACH (token, tokens) {
        append_hidden(out, privacy, rest, token->text);
        rest = token->text + token->length;

        if (token->kind == TOKEN_LITERAL)
            append_hidden(out, privacy, token->text, rest);
        else
            g_string_append_len(out, token->text, token->length);
    }

    append_hidden(out, privacy, rest, rest + strlen(rest));
    return g_string_free(out, FALSE);
}
