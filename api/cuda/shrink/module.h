/* Smaller PTX. A module is edited only where its image is PTX and nothing else. */
#pragma once

#include "core/edit/shrinking.h"

extern const struct api_module_edits ptx_edits;

/*
 * The PTX with only what `roots` need, for a search: a launch may have any block, and every read
 * is volatile, as a GPU's assembler drops one whose value goes unused. The caller frees it.
 */
char *ptx_for_search(const char *ptx, const struct string_list *roots);
