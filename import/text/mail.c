#include "import/text/mail.h"

#include <gmime/gmime.h>

#include "core/base/decoding.h"
#include "core/report/file.h"
#include "import/text/span.h"

enum {
    HEADER_LENGTH = 500, /* kept of a subject or an id */
    NESTING_LIMIT = 16,
    PART_LIMIT = 20000,
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool bytes_match(GBytes *bytes, const char *pattern)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size && g_regex_match_full(pattern_of(pattern), data, size, 0, 0, NULL, NULL);
}

static char *replace_all(const char *text, const char *pattern, const char *replacement)
{
    return g_regex_replace_literal(pattern_of(pattern), text, -1, 0, replacement, 0, NULL)
               ?: g_strdup("");
}

/* Entities are left to normalized_text.c, as web archives have them in plain text too. */
static char *without_tags(const char *html)
{
    g_autofree char *lines = replace_all(html, "<(?i:br|/p|/div|/tr|/pre)\\b[^<>]*>", "\n");
    return replace_all(lines, "<[^<>]*>", "");
}

static GBytes *bytes_of_part(GMimePart *part)
{
    GByteArray *bytes = g_byte_array_new();
    GMimeStream *stream = g_mime_stream_mem_new_with_byte_array(bytes);
    g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), FALSE);
    if (g_mime_part_get_content(part))
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(part), stream);
    g_object_unref(stream);
    return g_byte_array_free_to_bytes(bytes);
}

static char *text_of_part(GMimePart *part)
{
    const char *charset = g_mime_object_get_content_type_parameter(GMIME_OBJECT(part), "charset");
    g_autoptr(GBytes) bytes = bytes_of_part(part);
    return text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                       charset ? g_mime_charset_iconv_name(charset) : NULL);
}

static void add_letter(struct mail *mail, GMimeMessage *message, GMimePart *part)
{
    GMimeContentType *type = g_mime_object_get_content_type(GMIME_OBJECT(part));
    if (!GMIME_IS_TEXT_PART(part) &&
        !g_mime_content_type_is_type(type, "application", "octet-stream"))
        return;

    g_autofree char *text = text_of_part(part);
    GDateTime *date = g_mime_message_get_date(message);
    bool is_html = g_mime_content_type_is_type(type, "text", "html");
    *list_add(&mail->letters) = (struct letter){
        .text = is_html ? without_tags(text) : g_steal_pointer(&text),
        .time = date ? g_date_time_to_unix(date) : 0,
        .subject = g_strndup(g_mime_message_get_subject(message), HEADER_LENGTH),
        .message_id = g_strndup(g_mime_message_get_message_id(message), HEADER_LENGTH),
    };
}

/*
 * Mail programs give a report file any type. Its name alone is not enough either, as the text
 * reports of Apport and macOS have the same ending.
 */
static bool add_report_file(struct mail *mail, GMimePart *part)
{
    const char *name = g_mime_part_get_filename(part);
    if (!name || !g_str_has_suffix(name, REPORT_FILE_SUFFIX))
        return false;

    g_autoptr(GBytes) file = bytes_of_part(part);
    if (!report_file_has_magic(g_bytes_get_data(file, NULL), g_bytes_get_size(file)))
        return false;

    *list_add(&mail->report_files) =
        (struct attachment){g_strndup(name, HEADER_LENGTH), g_steal_pointer(&file)};
    return true;
}

static void add_parts(struct mail *mail, GMimeMessage *message, GMimeObject *object, int depth)
{
    if (!object || depth > NESTING_LIMIT)
        return;

    if (GMIME_IS_PART(object)) {
        if (!add_report_file(mail, GMIME_PART(object)))
            add_letter(mail, message, GMIME_PART(object));
    } else if (GMIME_IS_MESSAGE_PART(object)) {
        GMimeMessage *forwarded = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));
        if (forwarded)
            add_parts(mail, forwarded, g_mime_message_get_mime_part(forwarded), depth + 1);
    } else if (GMIME_IS_MULTIPART(object)) {
        GMimeMultipart *parts = GMIME_MULTIPART(object);
        for (int i = 0; i < g_mime_multipart_get_count(parts); i++)
            add_parts(mail, message, g_mime_multipart_get_part(parts, i), depth + 1);
    }
}

/* GMime's parser of addresses overflows the stack on nested groups, and none are needed. */
static void rename_address_headers(GByteArray *mail)
{
    static const char header[] = "(?im)^(?:Resent-)?(?:From|Sender|Reply-To|To|Cc|Bcc)[ \\t]*:";

    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(pattern_of(header), (char *)mail->data, mail->len, 0, 0, &match, NULL);
    for (int start = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, NULL);
        mail->data[start] = 'X';
    }
}

static GMimeParser *parser_new(GBytes *input)
{
    static size_t is_ready;
    if (g_once_init_enter(&is_ready)) {
        g_mime_init();
        g_once_init_leave(&is_ready, 1);
    }

    GByteArray *mail = g_bytes_unref_to_array(g_bytes_ref(input));
    if (bytes_match(input, "^" BYTE_ORDER_MARK))
        g_byte_array_remove_range(mail, 0, strlen(BYTE_ORDER_MARK));
    rename_address_headers(mail);

    GMimeStream *stream = g_mime_stream_mem_new_with_byte_array(mail);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    g_object_unref(stream);

    if (bytes_match(input, "^(?:" BYTE_ORDER_MARK ")?From "))
        g_mime_parser_set_format(parser, GMIME_FORMAT_MBOX);
    return parser;
}

/* Of the lines that may start a mail or a part, each of which costs far more than its bytes. */
static size_t count_boundaries(GBytes *input)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(input, &size);

    size_t count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(pattern_of("\\n(?:--|From )"), data, size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

struct error *mail_read(GBytes *input, struct mail *mail)
{
    static const char headers[] = "^(?:" BYTE_ORDER_MARK ")?(?:From .*\\n)?"
                                  "(?:[!-9;-~]+:.*\\n(?:[ \\t].*\\n)*+){0,200}?"
                                  "(?i:From|Subject|Message-Id|MIME-Version|Content-Type):";
    if (!bytes_match(input, headers))
        return NULL;
    if (count_boundaries(input) > PART_LIMIT)
        return error_new(ERROR_TOO_LARGE,
                         "there are more than %d mails and parts; import fewer at a time",
                         PART_LIMIT);

    GMimeParser *parser = parser_new(input);
    while (!g_mime_parser_eos(parser)) {
        GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);
        if (!message)
            break;
        add_parts(mail, message, g_mime_message_get_mime_part(message), 0);
        g_object_unref(message);
    }

    g_object_unref(parser);
    return NULL;
}

void mail_clear(struct mail *mail)
{
    FOR_EACH (letter, mail->letters) {
        g_free(letter->text);
        g_free(letter->subject);
        g_free(letter->message_id);
    }
    g_free(mail->letters.items);

    FOR_EACH (file, mail->report_files) {
        g_free(file->name);
        g_bytes_unref(file->contents);
    }
    g_free(mail->report_files.items);
}
