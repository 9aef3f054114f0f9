/* A program's source as one text, and the user's file and number for each of its lines. */
#pragma once

#include "core/trace/trace.h"

/* From `first_line` on, a source's lines come from `path`, starting at its line `line`. */
struct source_span {
    int first_line;
    char *path; /* NULL for the program's own text */
    int line;
};

/*
 * A program's strings joined, with each recorded header in the place of its #include line, so that
 * it builds with no file beside it. This is what is replayed, reduced and exported.
 *
 * Each #line has become a span, so the line that any compiler names is a line of this text.
 */
struct source {
    char *text; /* NULL for a program that was not made from source */
    LIST_OF(struct source_span) spans;
};

/* Whether the call makes a program of source, and not only of code that came compiled. */
bool call_takes_source(const struct call *call);

struct source program_source(const struct trace *trace, uint32_t program);
void source_clear(struct source *source);

/*
 * The text in which a diagnosis counts its line: the program's source or, where `file` is set, that
 * file of a program which came compiled. The text is NULL where the file was not recorded.
 */
struct source source_of_place(const struct trace *trace, uint32_t program, const char *file);

/* The strings of a call's MEANS_SOURCES as one, and otherwise unchanged. The caller frees it. */
char *source_join_strings(const struct value *strings);

/* Like program_source() for a text with no headers, such as a preprocessor's output with its line
 * markers. */
struct source source_from_text(const char *text);

/* Ends a #line that stays in the text: it undoes the lines that a replay has put before it. */
#define LINE_KEPT " /* kept */\n"

/* The line's number in the file that the user wrote, and that file's `path` as in a span. */
int source_origin(const struct source *source, int line, const char **path);

/* "line 9 of tone.cl", or "line 9" in the program's own text. The caller frees it. */
char *source_place(const struct source *source, int line);

/* The lines from `first` to `last` with the user's numbers, their files, and ">" at `marked`. */
struct string_list source_listing(const struct source *source, int first, int last, int marked);

/* A line's text without the blanks around it, or NULL. The caller frees it. */
char *source_line(const struct source *source, int line);
