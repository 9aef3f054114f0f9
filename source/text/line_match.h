/*
 * Finds the lines of a file in a program's source. Lines are compared by their tokens, so the host
 * may have dropped comments or changed the layout, and it may have dropped, added or filled in a
 * few lines.
 */
#pragma once

#include "core/trace/trace.h"

struct code_line {
    int number;
    uint64_t hash; /* of its tokens */
};

/* The lines of a text that have tokens. */
struct code_lines {
    struct code_line *items;
    size_t count;
    size_t tokens;
    int last; /* the number of the text's last line, with tokens or not */
};

struct code_lines code_lines_of(const char *text);
void code_lines_clear(struct code_lines *lines);

struct line_pair {
    size_t in_source; /* indexes of code lines */
    int in_file;      /* a line's number */
};

/* One copy of a file in a source. */
struct file_match {
    char *path;
    int last_line; /* of the file */
    int64_t score; /* the lines that are alike, less those that differ */
    LIST_OF(struct line_pair) pairs;
};

struct file_matches {
    struct file_match *items;
    size_t count;
};

/* Adds each place at which the source has most of the file's lines, in their order. */
void file_matches_add(struct file_matches *matches, const struct code_lines *source,
                      const struct code_lines *file, const char *path);
void file_matches_clear(struct file_matches *matches);

/* Gives the program excerpts from the best matches that do not overlap; of equals, the first. */
void file_matches_apply(const struct file_matches *matches, const struct code_lines *source,
                        struct trace *trace, uint32_t program);
