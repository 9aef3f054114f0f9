#include "export/prose/mail_headers.h"

#include <gmime/gmime.h>

#include "core/report/privacy.h"

#define MESSAGE_ID_PATTERN "^<?([!#-;=?-~]{1,200}@[!#-;=?-~]{1,200})>?\\z"
#define MAILBOX_PATTERN "^[!#-'*+\\--9=?A-Z^-~]{1,64}@[!-~]{1,255}\\z"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(InternetAddressList, g_object_unref)

enum {
    LONGEST_ADDRESSES = 1000, /* in bytes, as they are given */
    LONGEST_HEADER_LINE = 900,
    ENCODED_WORD_BYTES = 36, /* which leave a line under 76 columns */
};

static void start_gmime(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        g_mime_init();
        g_once_init_leave(&started, 1);
    }
}

static bool is_one_line(const char *text)
{
    for (const char *byte = text; *byte; byte++) {
        if (g_ascii_iscntrl(*byte))
            return false;
    }
    return g_utf8_validate(text, -1, NULL);
}

/* One address as it stands in a header, or NULL where it is no plain mailbox. */
static char *mailbox_text(InternetAddress *address)
{
    if (!INTERNET_ADDRESS_IS_MAILBOX(address))
        return NULL;

    const char *mailbox = internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(address));
    if (!mailbox || !g_regex_match_simple(MAILBOX_PATTERN, mailbox, G_REGEX_RAW, 0))
        return NULL;

    char *text = internet_address_to_string(address, NULL, TRUE);
    if (strlen(text) > LONGEST_HEADER_LINE)
        g_clear_pointer(&text, g_free);
    return text;
}

bool mail_append_mailboxes(GString *mail, const char *field, const char *given,
                           struct string_list *mailboxes)
{
    if (strlen(given) > LONGEST_ADDRESSES || !is_one_line(given))
        return false;

    start_gmime();
    g_autoptr(InternetAddressList) list = internet_address_list_parse(NULL, given);
    int count = list ? internet_address_list_length(list) : 0;

    g_string_append_printf(mail, "%s:", field);
    for (int i = 0; i < count; i++) {
        InternetAddress *address = internet_address_list_get_address(list, i);
        g_autofree char *text = mailbox_text(address);
        if (!text)
            return false;

        if (mailboxes)
            string_list_add(
                mailboxes, "%s",
                internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(address)));
        g_string_append_printf(mail, " %s%s\n", text, i + 1 < count ? "," : "");
    }
    return count > 0;
}

static struct error *append_address(GString *mail, const char *field, const char *option,
                                    const char *given)
{
    if (given && !mail_append_mailboxes(mail, field, given, NULL))
        return error_new(ERROR_USAGE, "%s takes an address such as 'Name <name@example.org>'",
                         option);
    return NULL;
}

static bool append_thread(GString *mail, const char *in_reply_to)
{
    g_autoptr(GRegex) pattern = g_regex_new(MESSAGE_ID_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, in_reply_to, 0, &match))
        return false;

    g_autofree char *id = g_match_info_fetch(match, 1);
    g_string_append_printf(mail, "In-Reply-To: <%s>\nReferences: <%s>\n", id, id);
    return true;
}

/* Mail programs put the user's and the host's name into message ids. */
static bool names_anybody(const struct report *report, const char *message_id)
{
    AUTO(privacy) privacy = privacy_new(report);
    g_autofree char *hidden = privacy_hide_names(privacy, message_id);
    return strcmp(hidden, message_id) != 0;
}

struct error *mail_append_addresses(GString *mail, const struct export_request *request)
{
    TRY(append_address(mail, "From", "--from", request->from));
    TRY(append_address(mail, "To", "--to", request->to));

    if (request->in_reply_to && !append_thread(mail, request->in_reply_to))
        return error_new(ERROR_USAGE, "--in-reply-to takes a message id such as '<1@example.org>'");

    const char *imported = report_annotation(request->report, ANNOTATION_MESSAGE_ID);
    if (!request->in_reply_to && imported && !names_anybody(request->report, imported))
        append_thread(mail, imported);
    return NULL;
}

static void append_encoded_words(GString *mail, const char *text)
{
    while (*text) {
        const char *end = text;
        while (*end && end - text < ENCODED_WORD_BYTES)
            end = g_utf8_next_char(end);

        g_autofree char *word = g_base64_encode((const guchar *)text, end - text);
        g_string_append_printf(mail, " =?utf-8?b?%s?=\n", word);
        text = end;
    }
}

static void append_subject(GString *mail, const char *title, bool is_reply)
{
    /* A reader would decode a title that looks like an encoded word, to any bytes at all. */
    g_autoptr(GString) subject = g_string_new(
        is_reply && g_ascii_strncasecmp(title, "Re:", strlen("Re:")) != 0 ? "Re: " : "");
    g_string_append(subject, title);
    g_string_replace(subject, "=?", "= ?", 0);

    g_string_append(mail, "Subject:");
    if (g_str_is_ascii(subject->str))
        g_string_append_printf(mail, " %s\n", subject->str);
    else
        append_encoded_words(mail, subject->str);
}

void mail_append_other_headers(GString *mail, const char *title, bool is_reply)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_mime_utils_header_format_date(now);

    append_subject(mail, title, is_reply);
    g_string_append_printf(mail, "Date: %s\n", date);
    g_string_append(mail, "MIME-Version: 1.0\n"
                          "Content-Type: text/plain; charset=utf-8\n"
                          "Content-Transfer-Encoding: 8bit\n");
}
