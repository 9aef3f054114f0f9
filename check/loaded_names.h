/*
 * Which of a kernel's values come from memory, by its tokens: a name counts from any assignment or
 * call that gives it such a value, in the kernel and in the functions that it calls.
 */
#pragma once

#include "core/base/scope.h"

/* The text has no macros left, and must outlive it. */
struct loaded_names *loaded_names_new(const char *text, const char *kernel);
void loaded_names_free(struct loaded_names *names);
DEFINE_AUTO(loaded_names)

/* For the expression between these offsets. False too where the kernel does not reach it. */
bool is_loaded_value(const struct loaded_names *names, size_t begin, size_t end);
