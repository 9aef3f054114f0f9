/* The source and build options of a trace's programs. */
#pragma once

#include "core/model/index.h"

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

struct source program_source(const struct trace *trace, uint32_t program);
void source_clear(struct source *source);

/* Likewise for a text with no headers, such as a preprocessor's output with its line markers. */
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

/* Makes `text` the only string of a call that has MEANS_SOURCES. */
void call_set_source(struct call *maker, const char *text);

/* Makes `text` the program's only string, and drops its headers. */
void program_set_source(struct trace *trace, uint32_t program, const char *text);

/* The options of its last build, compile or link, or NULL. The caller frees them. */
char *program_options(const struct trace *trace, uint32_t program);

struct program_list {
    uint32_t *items;
    size_t count;
};

void program_list_clear(struct program_list *programs);

/* Every program that was made from source. */
struct program_list trace_source_programs(const struct trace *trace);

/* The program itself or, where it was linked, the units that went into it. */
struct program_list program_units(const struct trace *trace, uint32_t program);

/* The options of its last build, compile or link, or NULL. The caller frees them. */
char *model_options(const struct model *model, uint32_t program);

/* The program itself or, where it was linked, the units that went into it, in the order of ids. */
struct program_list model_units(const struct model *model, uint32_t program);

/* What the program was made from: its MEANS_SOURCES or its MEANS_BINARY, or else a VALUE_NULL. */
const struct value *model_made_with(const struct model *model, uint32_t object,
                                    enum api_meaning meaning);

/* The program that a kernel object was made from, or 0. */
uint32_t kernel_program(const struct trace *trace, uint32_t kernel);
