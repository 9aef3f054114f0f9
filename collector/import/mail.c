#include "collector/import/mail.h"

#include <gmime/gmime.h>

#include "collector/import/span.h"

enum {
    HEADER_LENGTH = 500, /* kept of a subject or an id */
    NESTING_LIMIT = 16,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

static bool bytes_match(GBytes *bytes, const char *pattern)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size && g_regex_match_full(pattern_of(pattern), data, size, 0, 0, NULL, NULL);
}

static GBytes *replace_all(GBytes *bytes, const char *pattern, const char *replacement)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    char *text = g_regex_replace_literal(pattern_of(pattern), size ? data : "", size, 0,
                                         replacement, 0, NULL);
    return g_bytes_new_take(text, text ? strlen(text) : 0);
}

/* Entities are left to the sheet, as web archives have them in plain text too. */
static GBytes *without_tags(GBytes *html)
{
    g_autoptr(GBytes) lines = replace_all(html, "<(?i:br|/p|/div|/tr|/pre)\\b[^<>]*>", "\n");
    return replace_all(lines, "<[^<>]*>", "");
}

static GBytes *decoded_part(GMimePart *part)
{
    if (GMIME_IS_TEXT_PART(part)) {
        char *text = g_mime_text_part_get_text(GMIME_TEXT_PART(part));
        return g_bytes_new_take(text, text ? strlen(text) : 0);
    }

    GByteArray *bytes = g_byte_array_new();
    GMimeStream *stream = g_mime_stream_mem_new_with_byte_array(bytes);
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), FALSE);
    if (g_mime_part_get_content(part))
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(part), stream);
    g_object_unref(stream);
    return g_byte_array_free_to_bytes(bytes);
}

static void add_part(struct letters *letters, GMimeMessage *message, GMimePart *part)
{
    GMimeContentType *type = g_mime_object_get_content_type(GMIME_OBJECT(part));
    if (!GMIME_IS_TEXT_PART(part) &&
        !g_mime_content_type_is_type(type, "application", "octet-stream"))
        return;

    g_autoptr(GBytes) text = decoded_part(part);
    GDateTime *date = g_mime_message_get_date(message);
    bool is_html = g_mime_content_type_is_type(type, "text", "html");
    *list_add(letters) = (struct letter){
        .text = is_html ? without_tags(text) : g_bytes_ref(text),
        .time = date ? g_date_time_to_unix(date) : 0,
        .subject = g_strndup(g_mime_message_get_subject(message), HEADER_LENGTH),
        .message_id = g_strndup(g_mime_message_get_message_id(message), HEADER_LENGTH),
    };
}

static void add_parts(struct letters *letters, GMimeMessage *message, GMimeObject *object,
                      int depth)
{
    if (!object || depth > NESTING_LIMIT)
        return;

    if (GMIME_IS_PART(object)) {
        add_part(letters, message, GMIME_PART(object));
    } else if (GMIME_IS_MESSAGE_PART(object)) {
        GMimeMessage *forwarded = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));
        if (forwarded)
            add_parts(letters, forwarded, g_mime_message_get_mime_part(forwarded), depth + 1);
    } else if (GMIME_IS_MULTIPART(object)) {
        GMimeMultipart *parts = GMIME_MULTIPART(object);
        for (int i = 0; i < g_mime_multipart_get_count(parts); i++)
            add_parts(letters, message, g_mime_multipart_get_part(parts, i), depth + 1);
    }
}

static GMimeParser *parser_new(GBytes *input)
{
    static size_t is_ready;
    if (g_once_init_enter(&is_ready)) {
        g_mime_init();
        g_once_init_leave(&is_ready, 1);
    }

    size_t size = 0;
    const char *data = g_bytes_get_data(input, &size);
    size_t skipped = bytes_match(input, "^\\xef\\xbb\\xbf") ? strlen(byte_order_mark) : 0;
    GMimeStream *stream = g_mime_stream_mem_new_with_buffer(data + skipped, size - skipped);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    g_object_unref(stream);

    if (bytes_match(input, "^(?:\\xef\\xbb\\xbf)?From "))
        g_mime_parser_set_format(parser, GMIME_FORMAT_MBOX);
    return parser;
}

struct letters letters_of_mail(GBytes *input)
{
    static const char headers[] = "^(?:\\xef\\xbb\\xbf)?(?:From .*\\n)?"
                                  "(?:[!-9;-~]+:.*\\n|[ \\t].*\\n){0,500}?"
                                  "(?i:From|Subject|Message-Id|MIME-Version|Content-Type):";
    struct letters letters = {0};
    if (!bytes_match(input, headers))
        return letters;

    GMimeParser *parser = parser_new(input);
    while (!g_mime_parser_eos(parser)) {
        GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
        if (!message)
            break;
        add_parts(&letters, message, g_mime_message_get_mime_part(message), 0);
        g_object_unref(message);
    }

    g_object_unref(parser);
    return letters;
}

static GBytes *decoded_text(GBytes *input)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(input, &size);

    size_t length = 0;
    bool is_utf16 = bytes_match(input, "^(?:\\xff\\xfe|\\xfe\\xff)");
    char *text = is_utf16 ? g_convert(data, size, "UTF-8", "UTF-16", NULL, &length, NULL) : NULL;
    if (text)
        return g_bytes_new_take(text, length);

    /* gdb's own lines may end in "=", but then "=" also stands before what is no pair of digits. */
    bool is_quoted_printable =
        bytes_match(input, "=\\r?\\n") && !bytes_match(input, "=(?![0-9A-F]{2}|\\r?\\n|$)");
    if (!is_quoted_printable)
        return g_bytes_ref(input);

    GMimeEncoding decoder;
    g_mime_encoding_init_decode(&decoder, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
    text = g_malloc(g_mime_encoding_outlen(&decoder, size));
    return g_bytes_new_take(text, g_mime_encoding_flush(&decoder, data, size, text));
}

struct letters letters_of_text(GBytes *input)
{
    struct letters letters = {0};
    list_add(&letters)->text = decoded_text(input);
    return letters;
}

void letters_clear(struct letters *letters)
{
    FOR_EACH (letter, *letters) {
        g_bytes_unref(letter->text);
        g_free(letter->subject);
        g_free(letter->message_id);
    }
    g_free(letters->items);
}
