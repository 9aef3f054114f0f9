#include "export/prose/document.h"

#include "core/base/plain_text.h"
#include "export/text/quoting.h"

/* In characters. Four bytes for each still leave a line that is not wrapped within mail's limit. */
enum {
    LONGEST_TITLE = 160,
    LONGEST_CELL = 100,
    LONGEST_LINE = 240,
    LONGEST_ASCII_LINE = 700,
    LONGEST_PROSE = 1000,
};

struct document document_new(const struct report *report)
{
    return (struct document){.privacy = privacy_new(report)};
}

void document_clear(struct document *document)
{
    FOR_EACH (block, document->blocks)
        string_list_clear(&block->items);
    g_free(document->blocks.items);
    g_free(document->title);
    privacy_free(document->privacy);
}

static char *make_safe(const struct document *document, const char *text, size_t longest)
{
    g_autofree char *hidden = privacy_hide(document->privacy, text);
    g_autofree char *plain = plain_line(hidden);
    return g_strchomp(shorten(plain, longest));
}

void document_set_title(struct document *document, const char *title)
{
    g_free(document->title);
    document->title = make_safe(document, title, LONGEST_TITLE);
}

struct block *document_begin(struct document *document, enum block_kind kind, const char *what)
{
    struct block *block = list_add(&document->blocks);
    *block = (struct block){.kind = kind, .what = what};
    return block;
}

static struct block *last_block(const struct document *document)
{
    return &document->blocks.items[document->blocks.count - 1];
}

static size_t longest_item(enum block_kind kind, const char *text)
{
    if (kind == BLOCK_LINES)
        return g_str_is_ascii(text) ? LONGEST_ASCII_LINE : LONGEST_LINE;
    return kind == BLOCK_TABLE ? LONGEST_CELL : LONGEST_PROSE;
}

G_GNUC_PRINTF(2, 0)
static void add_formatted(struct document *document, const char *format, va_list arguments)
{
    struct block *block = last_block(document);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    *list_add(&block->items) = make_safe(document, text, longest_item(block->kind, text));
}

void document_add(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(document, format, arguments);
    va_end(arguments);
}

void document_add_all(struct document *document, const struct string_list *items)
{
    FOR_EACH (item, *items)
        document_add(document, "%s", *item);
}

void document_add_fact(struct document *document, const char *label, const char *value)
{
    if (!value || !*value)
        return;

    string_list_add(&last_block(document)->items, "%s", label);
    document_add(document, "%s", value);
}

void document_heading(struct document *document, const char *heading)
{
    string_list_add(&document_begin(document, BLOCK_HEADING, NULL)->items, "%s", heading);
}

void document_prose(struct document *document, const char *format, ...)
{
    document_begin(document, BLOCK_PROSE, NULL);

    va_list arguments;
    va_start(arguments, format);
    add_formatted(document, format, arguments);
    va_end(arguments);
}

void document_program(struct document *document, const char *file)
{
    string_list_add(&document_begin(document, BLOCK_PROGRAM, "the program")->items, "%s", file);
}

static void leave_out(struct block *block)
{
    const char *how = block->kind == BLOCK_PROGRAM ? "`crashtool export --format c` writes it"
                                                   : "`crashtool show --all` has it";
    string_list_clear(&block->items);
    string_list_add(&block->items, "[Left out to keep this short: %s. %s.]", block->what, how);
    block->kind = BLOCK_PROSE;
    block->what = NULL;
}

/* Gives the largest block that could be left out, or NULL. */
static struct block *lay_out_all(GString *text, const struct document *document,
                                 block_layout *lay_out)
{
    struct block *largest = NULL;
    size_t largest_size = 0;

    FOR_EACH (block, document->blocks) {
        if (block->items.count == 0)
            continue;

        size_t start = text->len;
        g_string_append(text, start > 0 ? "\n" : "");
        lay_out(text, block);

        if (block->what && text->len - start > largest_size) {
            largest = block;
            largest_size = text->len - start;
        }
    }
    return largest;
}

char *document_lay_out(struct document *document, block_layout *lay_out, size_t limit)
{
    GString *text = g_string_new(NULL);
    for (;;) {
        struct block *largest = lay_out_all(text, document, lay_out);
        if (text->len <= limit || !largest)
            return g_string_free(text, FALSE);

        leave_out(largest);
        g_string_truncate(text, 0);
    }
}
