/* What a SPIR-V module says of its kernels and of the files that it was compiled from. */
#pragma once

#include "source/text/language.h"

/* For struct api_source. */
bool spirv_read_facts(GBytes *bytes, struct source_facts *facts);
struct string_list spirv_source_files(GBytes *bytes);
bool spirv_was_made_from(GBytes *bytes, GBytes *text);
