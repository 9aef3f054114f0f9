/* Help on the command line, made from the table of verbs. */
#pragma once

#include "cli/verb.h"

MUST_CHECK struct error *verb_find(const char *name, const struct verb **verb);

/* "crashtool show [OPTION...] ID". The caller frees it. */
char *verb_usage(const struct verb *verb);

/* "-n, --lines N". The caller frees it. */
char *option_usage(const GOptionEntry *option);

void help_print_overview(void);
void help_print_verb(const struct verb *verb);
