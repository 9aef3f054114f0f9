#include "export/prose/markdown.h"

#include "export/prose/account.h"

#define ZERO_WIDTH_SPACE "&#8203;"

enum {
    LARGEST_ISSUE = 60000, /* GitHub takes 65,536 characters */
    SHORTEST_FENCE = 3,
};

/* Whether the character at `next` could be taken for markup, or for the start of a link. */
static bool is_markup(const char *text, const char *next)
{
    bool is_in_word = next > text && g_ascii_isalnum(next[-1]) && g_ascii_isalnum(next[1]);
    size_t digits = strspn(text, " " G_CSET_DIGITS);

    if (*next == '_')
        return !is_in_word;
    if (next == text + digits && strchr(digits > strspn(text, " ") ? ".)" : "-+=", *next))
        return digits == strspn(text, " ") || next[1] == ' ' || next[1] == '\0';
    if (*next == '.')
        return next - text >= 3 && g_ascii_strncasecmp(next - 3, "www", 3) == 0;
    return strchr("\\`*[]<>|#&~$", *next) || g_str_has_prefix(next, "://");
}

static void append_escaped(GString *out, const char *text)
{
    text += strspn(text, " ");
    for (const char *next = text; *next; next++) {
        if (is_markup(text, next))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *next);

        /* Trackers notify people and issues that are named, whatever the escapes. */
        if (*next == '@' || (*next == '#' && g_ascii_isdigit(next[1])))
            g_string_append(out, ZERO_WIDTH_SPACE);
    }
}

static void append_line(GString *out, const char *lead, const char *text)
{
    g_string_append(out, lead);
    append_escaped(out, text);
    g_string_append_c(out, '\n');
}

static void append_facts(GString *out, const struct string_list *items)
{
    for (size_t i = 0; i + 1 < items->count; i += 2) {
        g_autofree char *lead = g_strdup_printf("- **%s:** ", items->items[i]);
        append_line(out, lead, items->items[i + 1]);
    }
}

static void append_table(GString *out, const struct block *table)
{
    for (size_t i = 0; i < table->items.count; i++) {
        g_string_append(out, "| ");
        append_escaped(out, table->items.items[i]);
        g_string_append(out, (i + 1) % table->columns ? " " : " |\n");

        for (size_t column = 1; i + 1 == table->columns && column <= table->columns; column++)
            g_string_append(out, column < table->columns ? "|---" : "|---|\n");
    }
}

/* The fence is longer than any run of backticks inside it. */
static void append_fenced(GString *out, const char *language, const struct string_list *pieces)
{
    size_t length = SHORTEST_FENCE;
    FOR_EACH (piece, *pieces) {
        for (const char *run = strchr(*piece, '`'); run; run = strchr(run + 1, '`'))
            length = MAX(length, strspn(run, "`") + 1);
    }

    g_autofree char *fence = g_strnfill(length, '`');
    g_string_append_printf(out, "%s%s\n", fence, language);
    FOR_EACH (piece, *pieces)
        g_string_append_printf(out, "%s%s", *piece, g_str_has_suffix(*piece, "\n") ? "" : "\n");
    g_string_append_printf(out, "%s\n", fence);
}

static void lay_out(GString *out, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        append_line(out, "## ", block->items.items[0]);
        break;
    case BLOCK_PROSE:
        append_line(out, "", block->items.items[0]);
        break;
    case BLOCK_LIST:
        FOR_EACH (item, block->items)
            append_line(out, "- ", *item);
        break;
    case BLOCK_FACTS:
        append_facts(out, &block->items);
        break;
    case BLOCK_TABLE:
        append_table(out, block);
        break;
    case BLOCK_LINES:
    case BLOCK_PROGRAM:
        append_fenced(out, block->kind == BLOCK_PROGRAM ? "c" : "text", &block->items);
        break;
    }
}

struct error *markdown_write(const struct export_request *request, struct exported *exported)
{
    SCOPED(document) document = account_of(request->report, request->findings, LARGEST_ISSUE);
    GString *text = g_string_new(NULL);
    append_line(text, "# ", document.title);

    g_autofree char *body = document_lay_out(&document, lay_out, LARGEST_ISSUE - text->len);
    g_string_append_printf(text, "\n%s", body);
    *exported = (struct exported){.contents = g_string_free_to_bytes(text)};
    return NULL;
}
