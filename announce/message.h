/* What an announcement says, as a webhook's JSON and as a mail. A report's text stays text in both.
 */
#pragma once

#include "announce/settings.h"
#include "db/announcements.h"

struct message {
    char *id;
    const char *event; /* "new", "reopened" or "test" */
    int64_t time;
    const char *heading; /* our own words */
    char *link;

    /* A stranger's words, made plain and short. */
    char *title;
    struct string_list facts; /* labels and values in turn */

    json_t *bucket; /* as the API gives it; NULL for a test */
};

void message_clear(struct message *message);

/* From the bucket as it is now. Fails with ERROR_NOT_FOUND if that has gone. */
MUST_CHECK struct error *message_load(struct db *db, const struct announce_settings *settings,
                                      const struct announcement *announcement,
                                      struct message *message);

/* For trying the settings. */
struct message message_for_test(const struct announce_settings *settings);

/* The caller frees it. */
char *message_body(const struct message *message, const struct receiver *receiver);
