#include "export/prose/mail.h"

#include "core/base/columns.h"
#include "export/prose/account.h"
#include "export/prose/mail_headers.h"
#include "export/text/quoting.h"

enum {
    LARGEST_MAIL = 31000, /* lists hold mail of 32 KB and more, and add headers of their own */
    LABEL_WIDTH = 10,
};

/* git send-email copies a mail to those whom such a line names, and "From " starts a new mail. */
static bool means_something_to_mailers(const char *line)
{
    return g_regex_match_simple("^(From |(?i)(cc|[\\w-]*-by):)", line, G_REGEX_RAW, 0);
}

/* `lead` stands before the first line, and as many blanks before the others. */
static void append_wrapped(GString *text, const char *lead, const char *prose)
{
    int indent = (int)strlen(lead);
    SCOPED(string_list) lines = wrap_prose(prose, PROSE_WIDTH - indent);
    FOR_EACH (line, lines) {
        int margin = indent == 0 && means_something_to_mailers(*line) ? 2 : indent;
        g_string_append_printf(text, "%-*s%s\n", margin, line == lines.items ? lead : "", *line);
    }
}

static void append_heading(GString *text, const char *heading)
{
    g_autofree char *rule = g_strnfill(strlen(heading), '=');
    g_string_append_printf(text, "%s\n%s\n", heading, rule);
}

static void append_facts(GString *text, const struct string_list *items)
{
    for (size_t i = 0; i + 1 < items->count; i += 2) {
        const char *label = items->items[i];
        g_autofree char *lead =
            g_strdup_printf("%s:%*s", label, (int)(LABEL_WIDTH - 1 - strlen(label)), "");
        append_wrapped(text, lead, items->items[i + 1]);
    }
}

static void append_table(GString *text, const struct block *table)
{
    SCOPED(string_list) lines = columns_align(&table->items, table->columns, "  ");
    FOR_EACH (line, lines)
        g_string_append_printf(text, "%s\n", *line);
}

static void lay_out(GString *text, const struct block *block)
{
    const char *first = block->items.items[0];
    switch (block->kind) {
    case BLOCK_HEADING:
        append_heading(text, first);
        break;
    case BLOCK_PROSE:
        append_wrapped(text, "", first);
        break;
    case BLOCK_LIST:
        FOR_EACH (item, block->items)
            append_wrapped(text, "- ", *item);
        break;
    case BLOCK_FACTS:
        append_facts(text, &block->items);
        break;
    case BLOCK_TABLE:
        append_table(text, block);
        break;
    case BLOCK_LINES:
        FOR_EACH (line, block->items)
            g_string_append_printf(text, "  %s\n", *line);
        break;
    case BLOCK_PROGRAM:
        g_string_append(text, first);
        break;
    }
}

struct error *mail_write(const struct export_request *request, struct exported *exported)
{
    g_autoptr(GString) mail = g_string_new(NULL);
    TRY(mail_append_addresses(mail, request));

    SCOPED(document) document = account_of(request->report, request->findings, LARGEST_MAIL);
    const char *answered = report_annotation(request->report, ANNOTATION_SUBJECT);
    if (answered && *answered)
        document_set_title(&document, answered);
    mail_append_other_headers(mail, document.title, answered || request->in_reply_to);
    g_string_append_c(mail, '\n');

    g_autofree char *body = document_lay_out(&document, lay_out, LARGEST_MAIL - mail->len);
    g_string_append(mail, body);
    *exported = (struct exported){.contents = g_string_free_to_bytes(g_steal_pointer(&mail))};
    return NULL;
}
