/* The service: the HTTP API, the pages, the job queue and retention, on the home's database. */
#pragma once

#include "db/retention.h"
#include "jobs/queue.h"

struct server_options {
    const char *listen; /* HOST:PORT; port 0 takes any free one */
    const char *tls_certificate;
    const char *tls_key;
    bool behind_proxy; /* X-Forwarded-For, -Host and -Proto are believed */

    uint64_t most_size;     /* of a report file, in bytes */
    uint64_t most_unpacked; /* of its contents */
    int rate;               /* submissions a minute from one address; 0 for no limit */
    bool rate_spares_loopback;
    int idle_seconds; /* also how far a client may fall behind LEAST_BYTES_A_SECOND */
    int most_connections;

    int samples; /* reports wanted of each bucket; further crashes are only counted */
    struct retention retention;

    struct executor *executor; /* must outlast the server */
    queue_logger *log;         /* is called from any thread */
};

struct server;

/* Returns once it is taking requests. The options must outlast the server. */
MUST_CHECK struct error *server_start(const struct server_options *options, struct server **server);

/* "http://127.0.0.1:8470" */
const char *server_url(const struct server *server);

/* A URL that signs one browser in, soon; NULL unless only this machine can reach the server. */
MUST_CHECK struct error *server_sign_in_link(struct server *server, char **link);

/*
 * Ends connections that are too slow, and prunes a little when that is due. To be called about once
 * a second, by one thread.
 */
void server_keep_house(struct server *server);

/* Lets requests under way finish, for a few seconds, and puts running jobs back in the queue. */
void server_free(struct server *server);
DEFINE_AUTO(server)
