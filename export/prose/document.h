/*
 * Text for people, in blocks that mail and Markdown each lay out in their own way. All that is
 * added is first made private, plain and of bounded length, so a layout has only its own syntax to
 * mind.
 */
#pragma once

#include "core/report/privacy.h"

enum block_kind {
    BLOCK_HEADING,
    BLOCK_PROSE,
    BLOCK_LIST,
    BLOCK_FACTS,   /* labels and values in turn */
    BLOCK_TABLE,   /* cells row by row, the headings first */
    BLOCK_LINES,   /* never wrapped */
    BLOCK_PROGRAM, /* one item: a whole C file, which must stay exactly as it is */
};

struct block {
    enum block_kind kind;
    const char *what; /* "the backtrace", for a reader who is told that it was left out */
    size_t columns;   /* of a table */
    struct string_list items;
};

struct document {
    struct privacy *privacy;
    char *title;
    LIST_OF(struct block) blocks;
};

struct document document_new(const struct report *report);
void document_clear(struct document *document);

void document_set_title(struct document *document, const char *title);

/* Items go to the block that was begun last. One that gets none is not shown. */
struct block *document_begin(struct document *document, enum block_kind kind, const char *what);
void document_add(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_add_all(struct document *document, const struct string_list *items);

/* Adds nothing for a NULL or empty value. */
void document_add_fact(struct document *document, const char *label, const char *value);

void document_heading(struct document *document, const char *heading);
void document_prose(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_program(struct document *document, const char *file);

/*
 * Lays out each block, with blank lines between. The largest are replaced by a word on what was
 * left out, until the text has `limit` bytes at most. The caller frees it.
 */
typedef void block_layout(GString *text, const struct block *block);
char *document_lay_out(struct document *document, block_layout *lay_out, size_t limit);
