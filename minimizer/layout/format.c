#include "minimizer/layout/format.h"

#include "minimizer/layout/spacing.h"

enum {
    INDENT = 4,
    LINE_LIMIT = 88,
    DEEPEST_INDENT = LINE_LIMIT / 2,
    NESTING_LIMIT = 64, /* deeper statements are written as plain runs of tokens */
};

struct writer {
    const struct unit *unit;
    const bool *blanks;
    size_t at; /* the next token */
    GString *out;
    size_t line_start;
};

static bool next_is(const struct writer *writer, const char *text)
{
    return unit_has(writer->unit, writer->at, text);
}

static bool is_done(const struct writer *writer)
{
    return writer->at >= writer->unit->tokens.count;
}

static size_t column(const struct writer *writer)
{
    return writer->out->len - writer->line_start;
}

static void end_line(struct writer *writer)
{
    if (column(writer) > 0)
        g_string_append_c(writer->out, '\n');
    writer->line_start = writer->out->len;
}

static void skip_line(struct writer *writer)
{
    end_line(writer);
    if (writer->out->len > 0 && !g_str_has_suffix(writer->out->str, "\n\n"))
        g_string_append_c(writer->out, '\n');
    writer->line_start = writer->out->len;
}

static void write_directives(struct writer *writer)
{
    const struct token_list *tokens = &writer->unit->tokens;
    while (!is_done(writer) && tokens->items[writer->at].in_directive) {
        size_t end = token_list_directive_end(tokens, writer->at);
        g_autofree char *text = unit_slice(writer->unit, writer->at, end);

        end_line(writer);
        g_string_append(writer->out, text);
        end_line(writer);
        writer->at = end;
    }
}

static void write_token(struct writer *writer, size_t indent, bool blank)
{
    if (is_done(writer))
        return;

    if (column(writer) == 0)
        g_string_append_printf(writer->out, "%*s", (int)MIN(indent, DEEPEST_INDENT), "");
    else if (blank)
        g_string_append_c(writer->out, ' ');

    const struct token *token = &writer->unit->tokens.items[writer->at++];
    g_string_append_len(writer->out, token->text, token->length);

    /* A quote that is never closed takes in the rest of its line. */
    bool is_closed = token->length > 1 && token->text[token->length - 1] == token->text[0];
    if (token->kind == TOKEN_LITERAL && !is_closed)
        end_line(writer);
    write_directives(writer);
}

/* ---- Runs of tokens */

static bool may_break_before(const struct writer *writer, size_t index)
{
    static const char *const breaks[] = {",", ";", "&&", "||", "+", "-", "*",
                                         "/", "|", "^",  "?",  ":", "=", NULL};
    return writer->blanks[index] && unit_has_any(writer->unit, index - 1, breaks);
}

static size_t width_to_next_break(const struct writer *writer, size_t end)
{
    size_t width = 0;
    for (size_t i = writer->at; i < end && (i == writer->at || !may_break_before(writer, i)); i++)
        width += writer->blanks[i] + writer->unit->tokens.items[i].length;
    return width;
}

/* A line that goes on starts under what follows the run's first open bracket. */
static void write_run(struct writer *writer, size_t end, size_t indent)
{
    end = MIN(end, writer->unit->tokens.count);
    size_t hanging = indent + INDENT;
    bool is_aligned = false;

    for (size_t first = writer->at; writer->at < end;) {
        if (writer->at > first && may_break_before(writer, writer->at) &&
            column(writer) + width_to_next_break(writer, end) > LINE_LIMIT)
            end_line(writer);

        bool aligns = !is_aligned && column(writer) < DEEPEST_INDENT && next_is(writer, "(") &&
                      token_list_match(&writer->unit->tokens, writer->at) + 2 >= end;
        bool blank = writer->blanks[writer->at] || (writer->at == first && !next_is(writer, ";"));
        write_token(writer, writer->at == first ? indent : hanging, blank);
        if (aligns) {
            hanging = column(writer);
            is_aligned = true;
        }
    }
}

/* Where a simple statement or a head ends: after a semicolon, or before a brace of a block. */
static size_t end_of_run(const struct writer *writer)
{
    const struct unit *unit = writer->unit;
    bool has_value = false;
    for (size_t i = writer->at; i < unit->tokens.count; i++) {
        if (unit->tokens.items[i].in_directive)
            continue;

        has_value |=
            unit_has(unit, i, "=") || unit_has(unit, i, "return") || unit_has(unit, i, "enum");
        if (unit_has(unit, i, ";"))
            return i + 1;
        if (unit_has(unit, i, "}") || (unit_has(unit, i, "{") && !has_value))
            return MAX(i, writer->at + 1);
        if (unit_has(unit, i, "(") || unit_has(unit, i, "{"))
            i = token_list_match(&unit->tokens, i);
    }
    return unit->tokens.count;
}

/* ---- Statements */

static void write_statement(struct writer *writer, size_t depth);

/* Leaves the line of the closing brace open. */
static void write_block(struct writer *writer, size_t depth)
{
    write_token(writer, depth * INDENT, true);
    while (!is_done(writer) && !next_is(writer, "}")) {
        end_line(writer);
        write_statement(writer, depth + 1);
    }
    end_line(writer);
    write_token(writer, depth * INDENT, true);
}

static void write_body(struct writer *writer, size_t depth)
{
    if (next_is(writer, "{")) {
        write_block(writer, depth);
        return;
    }

    end_line(writer);
    if (!is_done(writer) && !next_is(writer, "}"))
        write_statement(writer, depth + 1);
    end_line(writer);
}

static void write_head_and_body(struct writer *writer, size_t depth)
{
    write_run(writer, token_list_match(&writer->unit->tokens, writer->at + 1) + 1, depth * INDENT);
    write_body(writer, depth);
}

static bool next_is_head(const struct writer *writer, const char *word)
{
    return next_is(writer, word) && unit_has(writer->unit, writer->at + 1, "(");
}

static void write_branches(struct writer *writer, size_t depth)
{
    write_head_and_body(writer, depth);
    while (next_is(writer, "else")) {
        write_token(writer, depth * INDENT, true);
        if (!next_is_head(writer, "if")) {
            write_body(writer, depth);
            return;
        }
        write_head_and_body(writer, depth);
    }
}

static void write_do_loop(struct writer *writer, size_t depth)
{
    write_token(writer, depth * INDENT, true);
    write_body(writer, depth);
    if (next_is(writer, "while"))
        write_run(writer, end_of_run(writer), depth * INDENT);
}

/* The position after a label's colon, or 0. */
static size_t end_of_label(const struct writer *writer)
{
    const struct unit *unit = writer->unit;
    size_t limit = next_is(writer, "case") ? end_of_run(writer) : writer->at + 2;
    for (size_t i = writer->at + 1; i < limit; i++) {
        if (unit_has(unit, i, ":"))
            return i + 1;
    }
    return 0;
}

/* A simple statement, a function, or a struct with what it declares. */
static void write_declaration(struct writer *writer, size_t depth)
{
    write_run(writer, end_of_run(writer), depth * INDENT);
    if (!next_is(writer, "{") || unit_has(writer->unit, writer->at - 1, ";"))
        return;

    bool is_function = unit_has(writer->unit, writer->at - 1, ")") ||
                       unit_has(writer->unit, writer->at - 1, "const");
    bool is_namespace = unit_has(writer->unit, writer->at - 2, "namespace");
    if (is_function && depth == 0)
        end_line(writer);
    write_block(writer, depth);
    if (!is_function && !is_namespace && !next_is(writer, "}"))
        write_run(writer, end_of_run(writer), depth * INDENT);
}

static void write_statement(struct writer *writer, size_t depth)
{
    for (size_t end; depth > 0 && (end = end_of_label(writer)) != 0;) {
        write_run(writer, end, (depth - 1) * INDENT);
        if (!next_is(writer, ";"))
            end_line(writer);
    }

    if (depth > NESTING_LIMIT)
        write_run(writer, end_of_run(writer), depth * INDENT);
    else if (next_is(writer, "{"))
        write_block(writer, depth);
    else if (next_is_head(writer, "if"))
        write_branches(writer, depth);
    else if (next_is_head(writer, "for") || next_is_head(writer, "while") ||
             next_is_head(writer, "switch"))
        write_head_and_body(writer, depth);
    else if (next_is(writer, "do"))
        write_do_loop(writer, depth);
    else
        write_declaration(writer, depth);
}

char *format_source(const char *source)
{
    SCOPED(unit) unit = unit_make(0, source, NULL);
    g_autofree bool *blanks = spacing_of(&unit);
    struct writer writer = {.unit = &unit, .blanks = blanks, .out = g_string_new(NULL)};

    write_directives(&writer);
    bool follows_block = true;
    while (!is_done(&writer)) {
        bool has_block = unit_has(&unit, end_of_run(&writer), "{");
        if (has_block || follows_block)
            skip_line(&writer);

        write_statement(&writer, 0);
        end_line(&writer);
        follows_block = has_block;
    }
    return g_string_free(writer.out, FALSE);
}
