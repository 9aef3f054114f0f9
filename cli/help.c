#include "cli/help.h"

#include "cli/output.h"
#include "export/text/quoting.h"

enum {
    HELP_WIDTH = 79
};

struct error *verb_find(const char *name, const struct verb **verb)
{
    for (size_t i = 0; verbs[i]; i++) {
        if (strcmp(verbs[i]->name, name) == 0) {
            *verb = verbs[i];
            return NULL;
        }
    }
    return error_new(ERROR_USAGE, "there is no verb '%s'; `crashtool help` lists them", name);
}

struct option_list verb_options(const struct verb *verb)
{
    struct option_list options = {0};
    for (const GOptionEntry *option = verb->options; option && option->long_name; option++)
        *list_add(&options) = *option;
    if (verb->has_json)
        *list_add(&options) = (GOptionEntry)OPTION_FLAG("json", 0, NULL, "print JSON");
    return options;
}

void option_list_clear(struct option_list *options)
{
    g_free(options->items);
}

char *verb_sentence(const struct verb *verb)
{
    return g_strdup_printf("%c%s.", g_ascii_toupper(verb->summary[0]), verb->summary + 1);
}

char *verb_usage(const struct verb *verb)
{
    const char *options = verb->options || verb->has_json ? " [OPTION...]" : "";
    const char *arguments = verb->arguments ? verb->arguments : "";
    return g_strchomp(g_strdup_printf("crashtool %s%s %s", verb->name, options, arguments));
}

char *option_usage(const GOptionEntry *option)
{
    GString *usage = g_string_new(NULL);
    if (option->short_name)
        g_string_append_printf(usage, "-%c, ", option->short_name);
    g_string_append_printf(usage, "--%s", option->long_name);
    if (option->arg_description)
        g_string_append_printf(usage, " %s", option->arg_description);
    return g_string_free(usage, FALSE);
}

void help_print_overview(void)
{
    print_line("crashtool turns a GPU program's crash into a small reproducer and a mail.\n");
    print_line("Usage: crashtool VERB [OPTION...] [ARGUMENT...]\n");
    for (size_t i = 0; verbs[i]; i++) {
        if (!verbs[i]->hidden)
            print_line("  %-10s %s", verbs[i]->name, verbs[i]->summary);
    }
    print_line("\nAn ID is a report's id, a unique start of one, a bucket's id, or `last`.");
    print_line("Start with: crashtool run -- PROGRAM");
}

static void print_paragraph(const char *text)
{
    g_autofree char *joined = g_strdelimit(g_strdup(text), "\n", ' ');
    SCOPED(string_list) lines = wrap_prose(joined, HELP_WIDTH);
    print_line("%s", "");
    FOR_EACH (line, lines)
        print_line("%s", *line);
}

void help_print_verb(const struct verb *verb)
{
    g_autofree char *usage = verb_usage(verb);
    g_autofree char *summary = verb_sentence(verb);
    print_line("Usage: %s\n\n%s", usage, summary);
    if (verb->details)
        print_paragraph(verb->details);

    SCOPED(option_list) options = verb_options(verb);
    if (options.count > 0)
        print_heading("Options:");
    FOR_EACH (option, options) {
        g_autofree char *label = option_usage(option);
        print_line("  %-26s %s", label, option->description);
    }

    print_heading("Example:");
    print_line("  %s", verb->example);
}

static struct error *run_help(struct invocation *invocation)
{
    if (invocation->count == 0) {
        help_print_overview();
        return NULL;
    }

    const struct verb *verb = NULL;
    TRY(verb_find(invocation->arguments[0], &verb));
    help_print_verb(verb);
    return NULL;
}

const struct verb verb_help = {
    .name = "help",
    .arguments = "[VERB]",
    .summary = "list the verbs, or explain one",
    .example = "crashtool help replay",
    .most_arguments = 1,
    .run = run_help,
};
