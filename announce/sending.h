/*
 * One attempt to hand a message over, by HTTP or SMTP. Certificates are verified, and redirects are
 * not followed. No error holds the URL's path, a password, or a reply's text, which may echo them.
 */
#pragma once

#include <stdatomic.h>

#include "announce/message.h"

struct sending {
    const atomic_int_fast64_t *deadline; /* by the monotonic clock, or 0; may be NULL */

    /* Set on failure. */
    bool is_refused;     /* the receiver is there, but does not take this message */
    int64_t retry_after; /* in seconds, or 0 */
};

MUST_CHECK struct error *message_send(const struct message *message,
                                      const struct receiver *receiver, struct sending *sending);
