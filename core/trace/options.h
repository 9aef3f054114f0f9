/* Build options, one by one. "-D NAME" counts as one, and is kept as it was written. */
#pragma once

#include "core/trace/call.h"

struct string_list options_split(const char *text); /* which may be NULL */
char *options_join(const struct string_list *options);

struct string_list options_of_call(const struct call *call);
void call_set_options(struct call *call, const struct string_list *options);

/* 'D', 'U' or 'I' for an option of the preprocessor; else 0. */
char option_letter(const char *option);

/* What follows that letter, as written. It points into the option. */
const char *option_value(const char *option);

/* The options but for those with one of these letters. The caller frees them. */
char *options_without(const char *text, const char *letters);

/* Each -D and -U, without its quotes, as one argument for a compiler. */
struct string_list options_macro_arguments(const char *text);
