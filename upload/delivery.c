#include "upload/delivery.h"

#include <time.h>

#include "core/base/files.h"
#include "core/report/file.h"
#include "core/report/signature.h"
#include "upload/transport.h"
#include "upload/withholding.h"

enum {
    FIRST_WAIT_SECONDS = 2,
    MOST_DOUBLINGS = 11, /* a little over an hour */
    MOST_RETRY_AFTER = 24 * 60 * 60,
    MOST_KNOWN = 300,
    STATUS_BAD_REQUEST = 400,
    STATUS_TOO_LARGE = 413,
};

static enum report_content content_allowed(enum consent consent)
{
    if (consent == CONSENT_DATA)
        return CONTENT_DATA;
    return consent == CONSENT_SOURCE ? CONTENT_SOURCE : CONTENT_STACK;
}

struct crash_summary delivery_prepare(struct report *report, enum consent consent)
{
    report_withhold(report, content_allowed(consent));
    SCOPED(signature) signature = report_signature(report);
    return report_summary(report, signature.key);
}

int delivery_back_off(int attempts, double chance)
{
    int longest = FIRST_WAIT_SECONDS << CLAMP(attempts - 1, 0, MOST_DOUBLINGS);
    return (int)(longest * (1 + chance) / 2);
}

struct delivery {
    struct report *report;
    struct transport *transport;
    struct answer answer;
    struct receipt receipt;
    bool has_heard;
};

static void delivery_clear(struct delivery *delivery)
{
    transport_free(delivery->transport);
    answer_clear(&delivery->answer);
    receipt_clear(&delivery->receipt);
}

/* A hotel's sign-in page also answers 200, but it does not know the report's id. */
static struct error *post(struct delivery *delivery, const char *route, const char *media_type,
                          GBytes *body)
{
    struct error *error =
        transport_post(delivery->transport, route, media_type, body, &delivery->answer);
    delivery->has_heard |= delivery->answer.status != 0;
    if (error)
        return error;

    SCOPED(receipt) receipt = {0};
    AUTO(error) unreadable = shape_from_json(&receipt_shape, delivery->answer.json, &receipt);
    if (unreadable || g_strcmp0(receipt.id, delivery->report->id) != 0)
        return error_new(ERROR_FAILED, "the answer is not a crashtool server's; check its URL");

    receipt_clear(&delivery->receipt);
    delivery->receipt = TAKE(receipt);
    return NULL;
}

static struct error *post_signature(struct delivery *delivery, enum consent consent)
{
    SCOPED(crash_summary) summary = delivery_prepare(delivery->report, consent);
    AUTO_JSON json = shape_to_json(&crash_summary_shape, &summary, EVERY_FIELD);
    GString *text = g_string_new(NULL);
    json_append(text, json);

    g_autoptr(GBytes) body = g_string_free_to_bytes(text);
    return post(delivery, "signatures", "application/json", body);
}

/* Less of a report is better than none. */
static struct error *post_report(struct delivery *delivery)
{
    struct report *report = delivery->report;
    for (;;) {
        g_autoptr(GBytes) file = NULL;
        TRY(report_file_bytes(report, &file));

        struct error *error = post(delivery, "reports", "application/zstd", file);
        if (delivery->answer.status != STATUS_TOO_LARGE || report->content == CONTENT_STACK)
            return error;

        error_free(error);
        report_withhold(report, report->content - 1);
    }
}

static struct error *deliver(struct delivery *delivery, struct ticket *ticket)
{
    TRY(post_signature(delivery, ticket->settings.consent));
    bool is_wanted = delivery->receipt.wants_report;
    if (is_wanted)
        TRY(post_report(delivery));

    ticket->state = is_wanted ? TICKET_SENT : TICKET_COUNTED;
    g_free(ticket->known);
    ticket->known = delivery->receipt.known ? g_strndup(delivery->receipt.known, MOST_KNOWN) : NULL;
    return NULL;
}

/* Only crashtool's own word on the report is final. A token, a URL or a version can be mended. */
static bool is_final(const struct answer *answer)
{
    return json_object_get(answer->json, "error") &&
           (answer->status == STATUS_BAD_REQUEST || answer->status == STATUS_TOO_LARGE);
}

static void note_failure(struct ticket *ticket, const struct answer *answer)
{
    if (is_final(answer))
        ticket->state = TICKET_REFUSED;

    /* The extra second makes up for the part of this one that has passed. */
    if (answer->retry_after)
        ticket->not_before = time(NULL) + MIN(answer->retry_after, MOST_RETRY_AFTER) + 1;
    ticket->next_attempt = time(NULL) + delivery_back_off(ticket->attempts, g_random_double());
}

bool delivery_attempt(struct ticket *ticket, struct report *report)
{
    SCOPED(delivery) delivery = {.report = report, .transport = transport_new(&ticket->settings)};
    AUTO(error) error = deliver(&delivery, ticket);

    ticket->attempts++;
    ticket_set_problem(ticket, error ? error->message : NULL);
    if (error)
        note_failure(ticket, &delivery.answer);
    return delivery.has_heard;
}
