#include "announce/settings.h"

#include <unistd.h>

#include "core/base/files.h"
#include "export/prose/mail_headers.h"
#include "upload/transport.h"

#define GENERAL "announce"
#define RECEIVER_PATTERN "^(webhook|mail)( [\\w.-]{1,40})?\\z"

enum {
    FILE_LIMIT = 64 * 1024,
    USUAL_WAIT = 15 * 60,
};

/* clang-format off */
SHAPE(receiver,
      FIELD(receiver, name),
      FIELD(receiver, is_mail),
      FIELD(receiver, url),
      FIELD(receiver, needs_tls),
      FIELD(receiver, ca_file),
      FIELD(receiver, secret),
      FIELD(receiver, wants_text),
      FIELD(receiver, user),
      FIELD(receiver, password),
      FIELD(receiver, address_headers),
      FIELD(receiver, mailboxes));

SHAPE(announce_settings,
      FIELD(announce_settings, public_url),
      FIELD(announce_settings, wait),
      LIST_FIELD(announce_settings, receivers, receiver));
/* clang-format on */

struct section {
    GKeyFile *file;
    const char *name;
};

/* As it stands, so that a password may hold any sign. NULL for one that is missing or empty. */
static char *value_of(struct section section, const char *key)
{
    g_autofree char *value = g_key_file_get_value(section.file, section.name, key, NULL);
    return value && *g_strstrip(value) ? g_steal_pointer(&value) : NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* An unknown key is not named, as it may be a piece of a secret on a line of its own. */
static struct error *check_keys(struct section section, const char *const *known)
{
    g_auto(GStrv) keys = g_key_file_get_keys(section.file, section.name, NULL, NULL);
    for (char **key = keys; *key; key++) {
        if (name_index(known, *key) < 0) {
            g_autofree char *all = g_strjoinv(", ", (char **)known);
            return error_new(ERROR_INVALID, "its setting number %d is none of %s",
                             (int)(key - keys) + 1, all);
        }
    }
    return NULL;
}

static struct error *read_switch(struct section section, const char *key, bool *is_on)
{
    g_autofree char *value = value_of(section, key);
    if (value && !matches("^(yes|no)\\z", value))
        return error_new(ERROR_INVALID, "%s is yes or no", key);
    if (value)
        *is_on = strcmp(value, "yes") == 0;
    return NULL;
}

struct error *public_url_read(const char *setting, const char *text, char **url)
{
    if (!matches("^https?://[\\w.:\\[\\]-]+(/[\\w.~%/+-]*)?\\z", text))
        return error_new(ERROR_INVALID,
                         "%s must be the address of the page, such as https://example.org/crashes",
                         setting);

    size_t length = strlen(text);
    while (text[length - 1] == '/')
        length--;
    *url = g_strndup(text, length);
    return NULL;
}

static struct error *read_general(struct section section, struct announce_settings *settings)
{
    TRY(check_keys(section, (const char *[]){"public_url", "wait", NULL}));

    g_autofree char *wait = value_of(section, "wait");
    gint64 seconds = USUAL_WAIT;
    if (wait && !g_ascii_string_to_signed(wait, 10, 0, INT_MAX, &seconds, NULL))
        return error_new(ERROR_INVALID, "wait is a whole number of seconds");
    settings->wait = (int)seconds;

    g_autofree char *url = value_of(section, "public_url");
    return public_url_read("public_url", url, &settings->public_url);
}

static struct error *read_encryption(struct section section, struct receiver *receiver)
{
    receiver->needs_tls = !url_names_loopback(receiver->url);
    TRY(read_switch(section, "tls", &receiver->needs_tls));
    if (receiver->needs_tls && g_str_has_prefix(receiver->url, "http://"))
        return error_new(ERROR_INVALID, "announcements would travel unencrypted; use https://, or "
                                        "allow it with tls = no");

    receiver->ca_file = value_of(section, "ca_file");
    if (receiver->ca_file && access(receiver->ca_file, R_OK) < 0)
        return error_from_errno("cannot read ca_file");
    return NULL;
}

static struct error *read_webhook(struct section section, struct receiver *receiver)
{
    TRY(check_keys(section,
                   (const char *[]){"url", "secret", "text_only", "tls", "ca_file", NULL}));
    receiver->url = value_of(section, "url");
    if (!matches("^https?://[^/\\s]\\S*\\z", receiver->url))
        return error_new(ERROR_INVALID, "url must be like https://HOST/PATH");

    receiver->secret = value_of(section, "secret");
    return read_switch(section, "text_only", &receiver->wants_text);
}

static struct error *read_addresses(struct section section, struct receiver *receiver)
{
    g_autofree char *from = value_of(section, "from");
    g_autofree char *to = value_of(section, "to");
    g_autoptr(GString) headers = g_string_new(NULL);
    if (!from || !mail_append_mailboxes(headers, "From", from, &receiver->mailboxes) ||
        receiver->mailboxes.count > 1)
        return error_new(ERROR_INVALID, "from must be one address, like Name <name@example.org>");
    if (!to || !mail_append_mailboxes(headers, "To", to, &receiver->mailboxes))
        return error_new(ERROR_INVALID, "to must be addresses with commas between them");

    receiver->address_headers = g_strdup(headers->str);
    return NULL;
}

static struct error *read_mail(struct section section, struct receiver *receiver)
{
    TRY(check_keys(section, (const char *[]){"url", "from", "to", "user", "password", "tls",
                                             "ca_file", NULL}));
    receiver->url = value_of(section, "url");
    if (!matches("^smtps?://[^/\\s]\\S*\\z", receiver->url))
        return error_new(ERROR_INVALID, "url must be like smtp://HOST:587 or smtps://HOST");

    receiver->user = value_of(section, "user");
    receiver->password = value_of(section, "password");
    if (!receiver->user != !receiver->password)
        return error_new(ERROR_INVALID, "user and password go together");
    return read_addresses(section, receiver);
}

static struct error *read_section(struct section section, struct announce_settings *settings)
{
    if (strcmp(section.name, GENERAL) == 0)
        return read_general(section, settings);
    if (!matches(RECEIVER_PATTERN, section.name))
        return error_new(ERROR_INVALID,
                         "a section is [" GENERAL "], [webhook NAME] or [mail NAME]");

    struct receiver *receiver = list_add(&settings->receivers);
    receiver->name = g_strdup(section.name);
    receiver->is_mail = g_str_has_prefix(section.name, "mail");
    TRY(receiver->is_mail ? read_mail(section, receiver) : read_webhook(section, receiver));
    return read_encryption(section, receiver);
}

/* GLib's error would quote the line, and GLib would join two sections of one name. */
static struct error *check_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    SCOPED(string_list) sections = {0};
    for (char **line = lines; *line; line++) {
        int number = (int)(line - lines) + 1;
        bool is_section = matches("^\\[.*\\]\\z", g_strstrip(*line));
        if (is_section && string_list_has(&sections, *line))
            return error_new(ERROR_INVALID,
                             "line %d repeats a section; give each its own name, as "
                             "in [webhook chat]",
                             number);
        if (is_section)
            string_list_add(&sections, "%s", *line);
        else if (!matches(sections.count ? "^(#|\\z|\\w+\\s*=)" : "^(#|\\z)", *line))
            return error_new(ERROR_INVALID,
                             "line %d is neither a [section] nor a NAME = VALUE "
                             "inside one",
                             number);
    }
    return NULL;
}

static struct error *parse(const char *text, struct announce_settings *settings)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    TRY(check_lines(text));
    if (*text && !g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, NULL))
        return error_new(ERROR_INVALID, "it is not an INI file in UTF-8");

    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    for (char **name = names; *name; name++)
        TRY(error_wrap(read_section((struct section){file, *name}, settings), "[%s]", *name));

    if (!settings->public_url)
        return error_new(ERROR_INVALID, "it needs [" GENERAL "] with the page's public_url");
    if (settings->receivers.count == 0)
        return error_new(ERROR_INVALID, "it names no receiver; add [webhook] or [mail]");
    return NULL;
}

struct error *announce_settings_read(const char *path, struct announce_settings *settings)
{
    g_autoptr(GBytes) text = NULL;
    SCOPED(announce_settings) found = {0};
    TRY(file_read(path, FILE_LIMIT, &text));
    TRY(error_wrap(parse(g_bytes_get_data(text, NULL) ?: "", &found), "%s", path));
    *settings = TAKE(found);
    return NULL;
}
