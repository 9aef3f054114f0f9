/* Spellings of options that people type and GLib does not read. */
#pragma once

#include "cli/verb.h"

/* Gives the words with `-n5`, `-n=5` and `-yn5` as `-n 5` and `-y -n 5`. The caller frees them. */
GStrv spellings_expand(const struct verb *verb, char *const *words);
