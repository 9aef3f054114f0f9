/* How a server is to run. */
#pragma once

#include "announce/settings.h"
#include "db/retention.h"
#include "jobs/queue.h"

struct server_options {
    const char *listen; /* HOST:PORT; port 0 takes any free one */
    const char *tls_certificate;
    const char *tls_key;
    bool behind_proxy; /* X-Forwarded-For, -Host and -Proto are believed */
    const char
        *public_url; /* the page's, as its readers reach it, with no closing slash; or NULL */

    uint64_t most_size;     /* of a report file, in bytes */
    uint64_t most_unpacked; /* of its contents */
    int rate;               /* submissions a minute from one address; 0 for no limit */
    bool rate_spares_loopback;
    int idle_seconds; /* also how far a client may fall behind LEAST_BYTES_A_SECOND */
    int most_connections;

    int samples; /* reports wanted of each bucket; further crashes are only counted */
    struct retention retention;

    const struct announce_settings *announce; /* or NULL */

    struct executor *executor; /* must outlast the server */
    queue_logger *log;         /* is called from any thread */
};
