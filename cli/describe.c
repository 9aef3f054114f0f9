/* The manual page, the command reference and bash completion, made from the table of verbs. */
#include <stdio.h>

#include "cli/help.h"

/* Calls `describe` for each verb that users see. */
static void for_each_verb(void (*describe)(const struct verb *verb))
{
    for (size_t i = 0; verbs[i]; i++) {
        if (!verbs[i]->hidden)
            describe(verbs[i]);
    }
}

static void print_roff(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    printf("\\&%s\n", escaped->str);
}

static void describe_for_man(const struct verb *verb)
{
    g_autofree char *usage = verb_usage(verb);
    g_autofree char *summary = verb_sentence(verb);
    puts(".SS");
    print_roff(usage);
    print_roff(summary);
    if (verb->details) {
        puts(".PP");
        print_roff(verb->details);
    }

    SCOPED(option_list) options = verb_options(verb);
    FOR_EACH (option, options) {
        g_autofree char *label = option_usage(option);
        puts(".TP\n.B");
        print_roff(label);
        print_roff(option->description);
    }

    puts(".PP\nExample:\n.B");
    print_roff(verb->example);
}

static void describe_in_markdown(const struct verb *verb)
{
    g_autofree char *usage = verb_usage(verb);
    g_autofree char *summary = verb_sentence(verb);
    printf("\n## %s\n\n`%s`\n\n%s\n", verb->name, usage, summary);
    if (verb->details)
        puts(verb->details);

    SCOPED(option_list) options = verb_options(verb);
    if (options.count > 0)
        putchar('\n');
    FOR_EACH (option, options) {
        g_autofree char *label = option_usage(option);
        printf("- `%s`: %s\n", label, option->description);
    }
}

static void describe_for_bash(const struct verb *verb)
{
    printf("_crashtool_options[%s]='--help", verb->name);

    SCOPED(option_list) options = verb_options(verb);
    FOR_EACH (option, options)
        printf(" --%s", option->long_name);
    puts("'");

    if (verb->arguments && g_str_has_prefix(verb->arguments, "ID"))
        printf("_crashtool_takes_id[%s]=yes\n", verb->name);
}

static struct error *run_describe(struct invocation *invocation)
{
    const char *form = invocation->arguments[0];
    if (strcmp(form, "man") == 0)
        for_each_verb(describe_for_man);
    else if (strcmp(form, "markdown") == 0)
        for_each_verb(describe_in_markdown);
    else if (strcmp(form, "bash") == 0)
        for_each_verb(describe_for_bash);
    else
        return error_new(ERROR_USAGE, "the forms are man, markdown and bash");
    return NULL;
}

const struct verb verb_describe = {
    .name = "describe",
    .arguments = "man|markdown|bash",
    .summary = "print the verbs for the manual page, the reference or completion",
    .example = "crashtool describe markdown",
    .least_arguments = 1,
    .most_arguments = 1,
    .hidden = true,
    .run = run_describe,
};
