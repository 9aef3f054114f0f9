/* Printing. All text goes through plain_text(), so nothing from a report can steer a terminal. */
#pragma once

#include "core/base/json.h"
#include "core/base/list.h"

/* A line on standard output. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same after a blank line, in bold on a terminal. */
void print_heading(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* "crashtool: …" on standard error. */
void print_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes over the value. */
void print_json(json_t *json);

/* Likewise, where reals need more than six. */
void print_json_with_digits(json_t *json, int digits);

/* Aligned columns. Cells fill row by row; the first row is the heading. */
struct table {
    size_t columns;
    struct string_list cells;
};

/* `headings` are separated by tabs. */
struct table table_new(const char *headings);
void table_add(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_print(const struct table *table, const char *indent);
void table_clear(struct table *table);

/* "-" for NULL. */
const char *or_dash(const char *text);
