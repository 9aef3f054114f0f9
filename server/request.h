/* One HTTP request and its reply, as a route's handler sees them. */
#pragma once

#include <microhttpd.h>

#include "core/trace/stack.h"
#include "db/tokens.h"
#include "server/state.h"

enum {
    MOST_PATH_PARTS = 2
};

/* A small body stays in memory; a larger one goes to a file without a name. */
struct body {
    GByteArray *memory;
    int file;
    uint64_t size;
};

struct reply {
    unsigned status; /* 200 unless set */
    GBytes *contents;
    LIST_OF(struct pair) headers;
};

struct request {
    struct server *server;
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    const struct route *route;
    char *parts[MOST_PATH_PARTS]; /* what stood for each * of the route's path */
    struct bearer_token token;    /* its id is NULL unless the database was asked */
    struct body body;
    struct db *db; /* while the handler of an admin's or a job's route runs */

    struct error *refusal; /* decided before the body had ended */
    gint64 refusal_time;
    struct reply reply;
};

struct request *request_new(struct server *server, struct MHD_Connection *connection,
                            const char *method, const char *path);
void request_free(struct request *request);

/* These give NULL for what is absent or empty. */
const char *request_header(const struct request *request, const char *name);
const char *request_parameter(const struct request *request, const char *name);

/* Of a header or a cookie that may come several times; NULL where it is absent. */
const char *request_last_value(const struct request *request, enum MHD_ValueKind kind,
                               const char *name);

/* A whole number from 0 to `most`. An absent parameter leaves `number` as it was. */
MUST_CHECK struct error *request_number(const struct request *request, const char *name,
                                        int64_t most, int64_t *number);

/* How many rows a list is to have. */
MUST_CHECK struct error *request_limit(const struct request *request, int64_t *limit);

/* One of the NULL-ended `names`, or NULL. */
MUST_CHECK struct error *request_choice(const struct request *request, const char *name,
                                        const char *const *names, const char **choice);

MUST_CHECK struct error *request_add_to_body(struct request *request, const void *data,
                                             size_t size);

/* The whole body, in memory. It lasts no longer than the request. */
MUST_CHECK struct error *request_bytes(const struct request *request, GBytes **bytes);

/* The body, which must be a JSON object. */
MUST_CHECK struct error *request_json(const struct request *request, json_t **json);
MUST_CHECK struct error *request_shape(const struct request *request, const struct shape *shape,
                                       void *zeroed);

/* An error with a status of its own. Any other gets the status that suits its kind. */
MAKES_ERROR struct error *request_refuse(struct request *request, unsigned status,
                                         const char *format, ...) G_GNUC_PRINTF(3, 4);

void reply_header(struct request *request, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Takes a reference to the contents. */
void reply_bytes(struct request *request, const char *media_type, GBytes *contents);
void reply_download(struct request *request, const char *name, const char *media_type,
                    GBytes *contents);

/* Takes over the value. */
void reply_json(struct request *request, json_t *json);
void reply_shape(struct request *request, const struct shape *shape, const void *value);

/* An object whose one member is a LIST_OF(shape). */
void reply_list(struct request *request, const char *name, const struct shape *shape,
                const void *list);
