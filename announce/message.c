#include "announce/message.h"

#include <inttypes.h>
#include <time.h>

#include "core/base/digest.h"
#include "core/base/plain_text.h"
#include "db/bucket_search.h"
#include "db/version_counts.h"
#include "export/prose/mail_headers.h"
#include "export/text/quoting.h"

#define NO_WIDTH "\u200b"

enum {
    /* In characters. Some chats take no more than 2,000 in all. */
    LONGEST_TITLE = 150,
    LONGEST_CAUSE = 600,
    LONGEST_FACT = 200,
    LABEL_WIDTH = 12,
    TEST_ID_LENGTH = 32,
};

void message_clear(struct message *message)
{
    g_free(message->id);
    g_free(message->link);
    g_free(message->title);
    string_list_clear(&message->facts);
    json_decref(message->bucket);
}

/* ---- What it says */

static char *short_line(const char *text, size_t longest)
{
    g_autofree char *line = plain_line(text);
    return shorten(line, longest);
}

static void add_fact(struct message *message, const char *label, const char *value, size_t longest)
{
    if (!value || !*value)
        return;
    string_list_add(&message->facts, "%s:", label);
    *list_add(&message->facts) = short_line(value, longest);
}

static void add_versions(struct message *message, const char *label, const char *subject,
                         const struct version_counts *versions)
{
    SCOPED(string_list) names = {0};
    FOR_EACH (row, versions->rows) {
        if (strcmp(row->subject, subject) == 0)
            string_list_add(&names, "%s%s%s", row->name, row->version ? " " : "",
                            row->version ?: "");
    }
    g_autofree char *all = string_list_in_prose(&names);
    add_fact(message, label, all, LONGEST_FACT);
}

static void add_facts(struct message *message, const struct bucket_summary *bucket,
                      const struct version_counts *versions)
{
    g_autofree char *count = g_strdup_printf("%" PRId64, bucket->count);
    add_fact(message, "Cause", bucket->cause ?: "not known", LONGEST_CAUSE);
    add_fact(message, "Blame", bucket->cause ? bucket->blame : NULL, LONGEST_FACT);
    add_fact(message, "Crashes", count, LONGEST_FACT);
    add_versions(message, "Program", SUBJECT_APPLICATION, versions);
    add_versions(message, "Driver", SUBJECT_DRIVER, versions);
    add_fact(message, "Reproducer", bucket->minimized ? "on the page" : "none", LONGEST_FACT);
}

struct error *message_load(struct db *db, const struct announce_settings *settings,
                           const struct announcement *announcement, struct message *message)
{
    SCOPED(bucket_summary) bucket = {0};
    SCOPED(version_counts) versions = {0};
    TRY(db_bucket_summary(db, announcement->bucket, &bucket));
    TRY(db_version_counts(db, bucket.id, &versions));

    const char *reopened_by = announcement->reopened_by;
    *message = (struct message){
        .id = g_strdup(announcement->id),
        .event = reopened_by ? "reopened" : "new",
        .time = announcement->time,
        .heading = reopened_by ? "Fixed bucket came back" : "New bucket",
        .link = g_strdup_printf("%s/buckets/%s", settings->public_url, bucket.id),
        .title = short_line(bucket.title, LONGEST_TITLE),
        .bucket = shape_to_json(&bucket_summary_shape, &bucket, EVERY_FIELD),
    };
    json_object_set_new(message->bucket, "versions",
                        shape_list_to_json(&version_count_shape, &versions.rows, EVERY_FIELD));

    add_fact(message, "Back in", reopened_by, LONGEST_FACT);
    add_fact(message, "Fixed in", reopened_by ? bucket.fixed_in : NULL, LONGEST_FACT);
    add_facts(message, &bucket, &versions);
    return NULL;
}

struct message message_for_test(const struct announce_settings *settings)
{
    return (struct message){
        .id = random_hex(TEST_ID_LENGTH),
        .event = "test",
        .time = time(NULL),
        .heading = "Test",
        .link = g_strconcat(settings->public_url, "/", NULL),
        .title = g_strdup("new and reopened buckets will be announced here"),
    };
}

/* The title, and under it the facts in two columns. */
static void append_details(GString *text, const struct message *message)
{
    g_string_append_printf(text, "%s\n%s", message->title, message->facts.count ? "\n" : "");
    for (size_t i = 0; i + 1 < message->facts.count; i += 2) {
        SCOPED(string_list) lines =
            wrap_prose(message->facts.items[i + 1], PROSE_WIDTH - LABEL_WIDTH);
        FOR_EACH (line, lines)
            g_string_append_printf(text, "%-*s%s\n", LABEL_WIDTH,
                                   line == lines.items ? message->facts.items[i] : "", *line);
    }
}

/* ---- For a webhook */

/* A code block shuts out all markup but its own end, Slack's brackets, mentions and bare links. */
static char *chat_text(const struct message *message)
{
    static const struct {
        const char *markup;
        const char *text;
    } replacements[] = {
        {"&", "&amp;"}, {"<", "&lt;"},       {">", "&gt;"},
        {"`", "'"},     {"@", "@" NO_WIDTH}, {"://", ":" NO_WIDTH "//"},
    };
    g_autoptr(GString) details = g_string_new(NULL);
    append_details(details, message);
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
        g_string_replace(details, replacements[i].markup, replacements[i].text, 0);

    return g_strdup_printf("%s: %s\n```\n%s```", message->heading, message->link, details->str);
}

static void append_json(GString *body, const struct message *message, bool wants_text)
{
    g_autofree char *text = chat_text(message);
    AUTO_JSON json = json_pack("{ss}", "text", text);
    if (!wants_text)
        json_object_update_new(json, json_pack("{ss ss sI ss sO?}", "id", message->id, "event",
                                               message->event, "time", (json_int_t)message->time,
                                               "url", message->link, "bucket", message->bucket));
    json_append(body, json);
}

/* ---- For mail */

static void append_mail(GString *mail, const struct message *message,
                        const struct receiver *receiver)
{
    const char *domain = strrchr(receiver->mailboxes.items[0], '@');
    const char *bucket = json_string_value(json_object_get(message->bucket, "id"));
    g_string_append(mail, receiver->address_headers);
    g_string_append_printf(mail, "Message-ID: <%s%s>\n", message->id, domain);
    if (bucket)
        g_string_append_printf(mail, "References: <bucket-%s%s>\n", bucket, domain);
    g_string_append(mail, "Auto-Submitted: auto-generated\n");

    g_autofree char *subject =
        g_strdup_printf("[crashtool] %s: %s", message->heading, message->title);
    mail_append_other_headers(mail, subject, false);

    g_string_append_printf(mail, "\n%s: %s\n\n", message->heading, message->link);
    append_details(mail, message);
    g_string_replace(mail, "\n", "\r\n", 0);
}

char *message_body(const struct message *message, const struct receiver *receiver)
{
    GString *body = g_string_new(NULL);
    if (receiver->is_mail)
        append_mail(body, message, receiver);
    else
        append_json(body, message, receiver->wants_text);
    return g_string_free(body, FALSE);
}
