/* Help on the command line, made from the table of verbs. */
#pragma once

#include "cli/verb.h"

struct option_list {
    GOptionEntry *items;
    size_t count;
};

/* The verb's own options, and --json where it has that. */
struct option_list verb_options(const struct verb *verb);
void option_list_clear(struct option_list *options);

/* The summary with a capital and a full stop. The caller frees it. */
char *verb_sentence(const struct verb *verb);

MUST_CHECK struct error *verb_find(const char *name, const struct verb **verb);

/* "crashtool show [OPTION...] ID". The caller frees it. */
char *verb_usage(const struct verb *verb);

/* "-n, --lines N". The caller frees it. */
char *option_usage(const GOptionEntry *option);

void help_print_overview(void);
void help_print_verb(const struct verb *verb);
