/* Undoes what a journal or a parallel job does to a program's lines. */
#pragma once

#include "core/base/list.h"

struct log_line {
    char *text;  /* not its own */
    bool is_cut; /* by a terminal */
    unsigned process;
};

struct log_lines {
    struct log_line *items;
    size_t count;
};

/* Blanks out each line's time and sender, and puts the lines of each process together. */
void log_lines_untangle(struct log_lines *lines);
void log_lines_clear(struct log_lines *lines);
