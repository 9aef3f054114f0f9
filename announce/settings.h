/*
 * Who is told of new and reopened buckets, from a file, since a webhook's URL and a password are
 * secrets. No error quotes a value.
 */
#pragma once

#include "core/base/shape.h"

/* Strings are NULL where they are not set. */
struct receiver {
    char *name; /* its section: "webhook chat" */
    bool is_mail;
    char *url;
    bool needs_tls;
    char *ca_file;

    char *secret;    /* signs a webhook's body */
    bool wants_text; /* and no other field */

    char *user;
    char *password;
    char *address_headers;        /* From and To */
    struct string_list mailboxes; /* the sender's, and then the recipients' */
};
DECLARE_SHAPE(receiver)

struct announce_settings {
    char *public_url; /* without a closing slash */
    int wait;         /* the most seconds that an announcement waits for triage */
    LIST_OF(struct receiver) receivers;
};
DECLARE_SHAPE(announce_settings)

MUST_CHECK struct error *announce_settings_read(const char *path,
                                                struct announce_settings *settings);

/* Checks the page's address, which a refusal calls `setting`, and drops its closing slashes. */
MUST_CHECK struct error *public_url_read(const char *setting, const char *text, char **url);
