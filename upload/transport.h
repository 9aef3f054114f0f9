/*
 * Requests to a crashtool server, through libcurl. Certificates are always verified, redirects
 * are never followed, and each request must pass upload_check_encryption().
 */
#pragma once

#include "core/outbox/settings.h"

bool url_names_loopback(const char *server);

/* Fails where requests would leave this machine unencrypted, and the user has not allowed that. */
MUST_CHECK struct error *upload_check_encryption(const struct upload_settings *settings);

struct transport;

/* The settings must outlast it. Its requests share a connection. */
struct transport *transport_new(const struct upload_settings *settings);
void transport_free(struct transport *transport);
DEFINE_AUTO(transport)

struct answer {
    int status;          /* 0 where the server was not reached */
    int64_t retry_after; /* in seconds, or 0 */
    json_t *json;        /* or NULL */
};

void answer_clear(struct answer *answer);

/* Posts to a route of the API. Any status but success is an error, and `answer` is filled too. */
MUST_CHECK struct error *transport_post(struct transport *transport, const char *route,
                                        const char *media_type, GBytes *body,
                                        struct answer *answer);

/* Gets a route's contents, of `limit` bytes at most. Errors are as for a post. */
MUST_CHECK struct error *transport_get(struct transport *transport, const char *route, size_t limit,
                                       struct answer *answer, GBytes **contents);
