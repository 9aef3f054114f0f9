/* The cuts of struct api_module_edits, for PTX. No register is ever left without a value. */
#pragma once

#include "core/edit/shrinking.h"

size_t ptx_count_cuts(const char *text, enum module_cut kind);
uint64_t *ptx_name_cuts(const char *text, enum module_cut kind);
char *ptx_with_cuts(const char *text, enum module_cut kind, size_t begin, size_t end);
