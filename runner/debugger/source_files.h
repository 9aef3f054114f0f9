/*
 * Drivers compile from files that they then remove. So gdb gets files of ours, with the names and
 * the line numbers that the user knows.
 */
#pragma once

#include "core/base/error.h"
#include "core/model/program.h"

/*
 * Writes them into the folder, and gives the sources #line directives that name them. Of files
 * with one name, that of the program `first` keeps it.
 */
MUST_CHECK struct error *debug_files_write(struct trace *trace, uint32_t first, const char *folder);

/* "tone.cl:9" for a line of the program `first`, safe in a command of gdb. The caller frees it. */
char *debug_files_place(const struct trace *trace, uint32_t first, int line);
