/* Finds the verb, parses its options, runs it, and prints its error. */
#include <stdio.h>

#include "cli/help.h"
#include "cli/output.h"
#include "cli/spellings.h"
#include "process/cleaner.h"

enum {
    EXIT_USAGE = 2
};

/* clang-format off */
const struct verb *const verbs[] = {
#define VERB(name) &verb_##name,
#include "cli/verbs.def"
    NULL,
};
/* clang-format on */

/* GLib leaves the "--" in place when a later argument starts with a dash. */
static void drop_separator(struct invocation *invocation, const struct verb *verb)
{
    int searched = verb->takes_command ? MIN(invocation->count, 1) : invocation->count;
    for (int i = 0; i < searched; i++) {
        char **argument = &invocation->arguments[i];
        if (strcmp(*argument, "--") == 0) {
            memmove(argument, argument + 1, (invocation->count - i) * sizeof *argument);
            invocation->count--;
            return;
        }
    }
}

static struct error *parse_options(const struct verb *verb, int count, char **words,
                                   struct invocation *invocation, gboolean *wants_help)
{
    gboolean json = FALSE;
    const GOptionEntry help_option[] = {OPTION_FLAG("help", 'h', wants_help, ""), OPTIONS_END};
    const GOptionEntry json_option[] = {OPTION_FLAG("json", 0, &json, ""), OPTIONS_END};

    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    g_option_context_set_strict_posix(parser, verb->takes_command);
    g_option_context_add_main_entries(parser, help_option, NULL);
    if (verb->has_json)
        g_option_context_add_main_entries(parser, json_option, NULL);
    if (verb->options)
        g_option_context_add_main_entries(parser, verb->options, NULL);

    bool has_command = g_strv_contains((const char *const *)words, "--");
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse(parser, &count, &words, &failure)) {
        g_autofree char *problem = g_str_to_ascii(failure->message, "C");
        return error_new(ERROR_USAGE, "%s; see `crashtool help %s`", problem, verb->name);
    }

    words[count] = NULL;
    *invocation = (struct invocation){.arguments = words + 1, .count = count - 1, .json = json};
    invocation->has_command = has_command;
    drop_separator(invocation, verb);
    return NULL;
}

static struct error *run_verb(const struct verb *verb, char **given, struct invocation *invocation)
{
    /* Parsing takes words out of the array. */
    g_auto(GStrv) expanded = spellings_expand(verb, given);
    int count = (int)g_strv_length(expanded);
    g_autofree char **words = g_memdup2(expanded, (count + 1) * sizeof *words);

    gboolean wants_help = FALSE;
    TRY(parse_options(verb, count, words, invocation, &wants_help));
    if (wants_help) {
        help_print_verb(verb);
        return NULL;
    }

    bool too_many = verb->most_arguments != ANY_NUMBER && invocation->count > verb->most_arguments;
    if (too_many || invocation->count < verb->least_arguments) {
        g_autofree char *usage = verb_usage(verb);
        return error_new(ERROR_USAGE, "usage: %s", usage);
    }

    TRY(verb->run(invocation));
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_from_errno("cannot write to standard output");
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        help_print_overview();
        return argc < 2 ? EXIT_USAGE : EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        print_line("crashtool %s", CRASHTOOL_VERSION);
        return EXIT_SUCCESS;
    }

    const struct verb *verb = NULL;
    struct invocation invocation = {0};
    pid_t cleaner = 0;
    AUTO(error) error = verb_find(argv[1], &verb);
    if (!error)
        error = cleaner_start(&cleaner);
    if (!error)
        error = run_verb(verb, argv + 1, &invocation);
    db_free(invocation.db);
    cleaner_dismiss(cleaner);
    if (!error)
        return invocation.exit_status;

    print_notice("%s", error->message);
    if (verb && verb->error_status)
        return verb->error_status;
    return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
