/* Build options, one by one. "-D NAME" counts as one, and is kept as it was written. */
#pragma once

#include "core/trace/call.h"

struct string_list options_split(const char *text);
struct string_list options_of_call(const struct call *call);
void call_set_options(struct call *call, const struct string_list *options);

/* Whether it is -D, -U or -I. */
bool option_is_for_preprocessor(const char *option);

/* Those that change how a source reads, -D, -U and -cl-std, as a compiler's arguments. */
struct string_list options_for_parsing(const char *text);
