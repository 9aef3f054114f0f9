#include "core/report/private_names.h"

#include <pwd.h>
#include <unistd.h>

#include "core/base/tokens.h"
#include "core/model/program.h"

/* A home, a shell's prompt, a line of the system's log, and one of Open MPI's. */
#define NAMING_PATTERN                                                                             \
    "(?|" HOME_PATTERN "|(?<![\\w.-])([\\w.-]++)@([\\w.-]++)(?::[~/]| \\S{1,64}\\][$#])"           \
    "|\\b[A-Z][a-z]{2} +\\d\\d? \\d\\d:\\d\\d:\\d\\d ([\\w.-]++) [\\w.-]++[\\[:]"                  \
    "|\\[([A-Za-z][\\w-]*+):\\d{3,}\\])"

enum {
    MOST_NAMES = 32,
    LONGEST_NAME = 64,
};

struct search {
    struct private_names found;
    GRegex *naming;
};

static void add_name(struct private_names *found, const char *name)
{
    /* These name nobody, and hiding them would spoil "3.1+debian" and "user event". */
    static const char *const defaults[] = {"cpu",       "debian", "fedora", "gpu",  "intel",
                                           "localhost", "nvidia", "ubuntu", "user", NULL};

    if (name && name_index(defaults, name) < 0 && strlen(name) > 1 &&
        strlen(name) <= LONGEST_NAME && found->names.count < MOST_NAMES &&
        !string_list_has(&found->names, name))
        string_list_add(&found->names, "%s", name);
}

/* ---- This machine */

static void add_home(struct private_names *found, const char *folder)
{
    if (!folder || !g_path_is_absolute(folder))
        return;

    g_autofree char *given = g_canonicalize_filename(folder, NULL);
    g_autofree char *real = realpath(folder, NULL);
    const char *spellings[] = {given, real};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (spellings[i] && strlen(spellings[i]) > 1 &&
            !string_list_has(&found->homes, spellings[i]))
            string_list_add(&found->homes, "%s", spellings[i]);
    }
}

static void add_host(struct private_names *found, const char *host)
{
    g_autofree char *first_label = host ? g_strndup(host, strcspn(host, ".")) : NULL;
    add_name(found, host);
    add_name(found, first_label);
}

static void learn_from_this_machine(struct private_names *found)
{
    struct passwd entry;
    struct passwd *account = NULL;
    char strings[PATH_MAX];
    getpwuid_r(getuid(), &entry, strings, sizeof strings, &account);
    add_home(found, g_get_home_dir());
    add_home(found, account ? account->pw_dir : NULL);

    add_name(found, g_get_user_name());
    add_name(found, g_getenv("USER"));
    add_name(found, g_getenv("LOGNAME"));
    add_name(found, g_getenv("SUDO_USER"));
    add_host(found, g_get_host_name());
    add_host(found, g_getenv("HOSTNAME"));
}

/* ---- The report's text */

static void learn_from_text(char **text, void *context)
{
    struct search *search = context;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(search->naming, *text ? *text : "", 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *first = g_match_info_fetch(match, 1);
        g_autofree char *second = g_match_info_fetch(match, 2);
        add_name(&search->found, first);
        add_host(&search->found, second);
    }
}

static void learn_from_report(struct search *search, const struct report *report)
{
    shape_visit_strings(&report_shape, (struct report *)report, learn_from_text, search);
    FOR_EACH (site, report->trace->sites)
        shape_visit_strings(&stack_shape, site, learn_from_text, search);
    FOR_EACH (setting, report->trace->environment)
        learn_from_text(&setting->value, search);
    FOR_EACH (header, report->trace->headers)
        learn_from_text(&header->path, search);
    FOR_EACH (excerpt, report->trace->excerpts)
        learn_from_text(&excerpt->path, search);

    FOR_EACH (annotation, report->application.annotations) {
        if (annotation->name && g_regex_match_simple("^(user|host)_?(name)?$", annotation->name,
                                                     G_REGEX_RAW | G_REGEX_CASELESS, 0))
            add_name(&search->found, annotation->value);
    }
}

/* ---- The report's code */

static bool starts_text_directive(const struct token_list *tokens, size_t index)
{
    return tokens->items[index].starts_directive && (token_list_has(tokens, index + 1, "include") ||
                                                     token_list_has(tokens, index + 1, "error") ||
                                                     token_list_has(tokens, index + 1, "warning"));
}

size_t next_code_token(const struct token_list *tokens, size_t index)
{
    while (index < tokens->count) {
        if (starts_text_directive(tokens, index))
            index = token_list_directive_end(tokens, index);
        else if (tokens->items[index].kind == TOKEN_LITERAL)
            index++;
        else
            break;
    }
    return index;
}

/* What follows a slash in a directive is taken for a path. */
static void add_code(GHashTable *words, const char *code)
{
    SCOPED(token_list) tokens = tokenize(code ? code : "");
    for (size_t i = 0; (i = next_code_token(&tokens, i)) < tokens.count; i++) {
        const struct token *token = &tokens.items[i];
        bool is_in_path = token->in_directive && i > 0 && token->text[-1] == '/';
        if (token->kind == TOKEN_WORD && !is_in_path)
            g_hash_table_add(words, g_strndup(token->text, token->length));
    }
}

static void add_functions(GHashTable *words, const struct stack *stack)
{
    FOR_EACH (frame, stack->frames)
        add_code(words, frame->function);
    FOR_EACH (frame, stack->python_frames)
        add_code(words, frame->function);
}

static GHashTable *code_words_of(const struct report *report)
{
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_code(words, report->fault.kernel);
    FOR_EACH (thread, report->threads)
        add_functions(words, thread);
    FOR_EACH (object, report->trace->objects)
        add_code(words, object->name);

    SCOPED(program_list) programs = trace_source_programs(report->trace);
    FOR_EACH (program, programs) {
        SCOPED(source) source = program_source(report->trace, *program);
        add_code(words, source.text);
    }
    return words;
}

struct private_names private_names_of(const struct report *report)
{
    g_autoptr(GRegex) naming = g_regex_new(NAMING_PATTERN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    struct search search = {.found.code_words = code_words_of(report), .naming = naming};
    learn_from_this_machine(&search.found);
    learn_from_report(&search, report);
    return search.found;
}

void private_names_clear(struct private_names *names)
{
    string_list_clear(&names->homes);
    string_list_clear(&names->names);
    g_hash_table_unref(names->code_words);
}
