#include "cli/spellings.h"

static bool takes_value(const GOptionEntry *option)
{
    return option && option->arg != G_OPTION_ARG_NONE;
}

/* By its long name if one is given, else by its letter. */
static const GOptionEntry *find_option(const struct verb *verb, const char *name, char letter)
{
    for (const GOptionEntry *option = verb->options; option && option->long_name; option++) {
        if (name ? strcmp(option->long_name, name) == 0 : option->short_name == letter)
            return option;
    }
    return NULL;
}

/* Gives the option whose value is the next word, or NULL. */
static const GOptionEntry *add_letters(const struct verb *verb, const char *letters,
                                       GPtrArray *words)
{
    for (; *letters; letters++) {
        const GOptionEntry *option = find_option(verb, NULL, *letters);
        g_ptr_array_add(words, g_strdup_printf("-%s", option ? (char[]){*letters, 0} : letters));
        if (!option || (takes_value(option) && !letters[1]))
            return option;
        if (takes_value(option)) {
            g_ptr_array_add(words, g_strdup(letters + 1 + (letters[1] == '=')));
            break;
        }
    }
    return NULL;
}

GStrv spellings_expand(const struct verb *verb, char *const *words)
{
    GPtrArray *expanded = g_ptr_array_new();
    g_ptr_array_add(expanded, g_strdup(*words));

    const GOptionEntry *before = NULL;
    bool has_ended = false;
    for (const char *word; (word = *++words);) {
        bool is_value = takes_value(before) && !(before->flags & G_OPTION_FLAG_OPTIONAL_ARG);
        bool is_option = !has_ended && !is_value && word[0] == '-' && word[1];
        has_ended |= !is_value && (strcmp(word, "--") == 0 || (verb->takes_command && !is_option));

        if (is_option && word[1] != '-') {
            before = add_letters(verb, word + 1, expanded);
        } else {
            before = is_option ? find_option(verb, word + 2, 0) : NULL;
            g_ptr_array_add(expanded, g_strdup(word));
        }
    }
    g_ptr_array_add(expanded, NULL);
    return (GStrv)g_ptr_array_free(expanded, FALSE);
}
