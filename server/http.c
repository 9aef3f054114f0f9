#include "server/http.h"

#include "server/access.h"
#include "server/routes.h"

#define SECURITY_POLICY                                                                            \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';" \
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none';"                                \
    " require-trusted-types-for 'script'"
#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

enum {
    CONNECTION_MEMORY = 32 * 1024, /* holds the headers, and bounds them */
    BUSY_RETRY_SECONDS = 5,
    /* A client that is still sending would miss a refusal, so it is heard out, briefly. */
    MOST_DISCARDED_BYTES = 64 << 20,
    MOST_DISCARD_MICROSECONDS = 2 * G_USEC_PER_SEC,
    STOP_MICROSECONDS = 5 * G_USEC_PER_SEC,
    STOP_POLL_MICROSECONDS = 10 * 1000,
};

static const struct pair standard_headers[] = {
    {"Content-Security-Policy", SECURITY_POLICY},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static struct deadline *deadline_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void release_contents(void *contents)
{
    g_bytes_unref(contents);
}

static enum MHD_Result send_reply(struct request *request)
{
    struct reply *reply = &request->reply;
    size_t size = 0;
    const void *data = reply->contents ? g_bytes_get_data(reply->contents, &size) : NULL;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        size, (void *)data, release_contents, g_steal_pointer(&reply->contents));

    for (size_t i = 0; i < G_N_ELEMENTS(standard_headers); i++)
        MHD_add_response_header(response, standard_headers[i].name, standard_headers[i].value);
    FOR_EACH (header, reply->headers)
        MHD_add_response_header(response, header->name, header->value);

    deadline_restart(deadline_of(request->connection), size, g_get_monotonic_time());
    unsigned status = reply->status ? reply->status : MHD_HTTP_OK;
    enum MHD_Result result = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static unsigned status_of(enum error_kind kind)
{
    switch (kind) {
    case ERROR_USAGE:
    case ERROR_INVALID:
        return MHD_HTTP_BAD_REQUEST;
    case ERROR_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case ERROR_TOO_LARGE:
        return MHD_HTTP_CONTENT_TOO_LARGE;
    case ERROR_TOO_NEW:
        return MHD_HTTP_UNPROCESSABLE_CONTENT;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

static enum MHD_Result send_refusal(struct request *request)
{
    const char *message = request->refusal->message;
    if (request->reply.status < MHD_HTTP_BAD_REQUEST)
        request->reply.status = status_of(request->refusal->kind);

    /* Our own failures name paths of this machine, which only an admin is to see. */
    if (request->reply.status == MHD_HTTP_INTERNAL_SERVER_ERROR) {
        request->server->options->log("%s %s: %s", request->method, request->path, message);
        if (request->route && request->route->access == SUBMITTER)
            health_note_failure(&request->server->health, request->body.size);
        if (request->token.kind != TOKEN_ADMIN && request->token.kind != TOKEN_SESSION)
            message = "the server failed, and has logged why; try again later";
    }

    reply_json(request, json_pack("{s:o}", "error", json_text(message)));
    return send_reply(request);
}

static struct error *check_size(const struct request *request, uint64_t size)
{
    uint64_t limit = route_body_limit(request);
    if (size <= limit)
        return NULL;

    g_autofree char *text = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return error_new(ERROR_TOO_LARGE, "the body is larger than the limit of %s", text);
}

static struct error *check_load(struct request *request)
{
    const struct server *server = request->server;
    if (!server->is_stopping && server->open_connections <= server->options->most_connections)
        return NULL;

    reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "%d", BUSY_RETRY_SECONDS);
    reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
    if (server->is_stopping)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping");
    return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "over the limit of %d connections",
                          server->options->most_connections);
}

static uint64_t announced_size(const struct request *request)
{
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static struct error *admit(struct request *request)
{
    TRY(check_load(request));
    TRY(route_find(request));
    TRY(access_check(request));
    return check_size(request, announced_size(request));
}

/* A refusal goes out at once to a client that waits for leave to send, or has far too much. */
static enum MHD_Result take_headers(struct request *request)
{
    struct deadline *deadline = deadline_of(request->connection);
    deadline_suspend(deadline);
    request->refusal = admit(request);
    deadline_restart(deadline, 0, g_get_monotonic_time());

    if (request->refusal && (request_header(request, MHD_HTTP_HEADER_EXPECT) ||
                             announced_size(request) > MOST_DISCARDED_BYTES))
        return send_refusal(request);
    return MHD_YES;
}

static enum MHD_Result take_body(struct request *request, const char *data, size_t size)
{
    if (!request->refusal)
        request->refusal = check_size(request, request->body.size + size);
    if (!request->refusal)
        request->refusal = request_add_to_body(request, data, size);

    gint64 now = g_get_monotonic_time();
    deadline_extend(deadline_of(request->connection), size, now);
    if (!request->refusal)
        return MHD_YES;

    if (request->refusal_time == 0)
        request->refusal_time = now;
    return now - request->refusal_time < MOST_DISCARD_MICROSECONDS ? MHD_YES : MHD_NO;
}

static struct error *handle(struct request *request)
{
    const struct route *route = request->route;
    if (route->access == ANYONE || route->access == SUBMITTER)
        return route->handle(request);

    request->db = db_pool_take(request->server->connections);
    struct error *error = route->handle(request);
    db_pool_give_back(request->server->connections, g_steal_pointer(&request->db));
    return error;
}

/* Is called for the headers, then for each piece of the body, then once more for the reply. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *data, size_t *size,
                                  void **slot)
{
    struct server *server = context;
    if (!*slot) {
        server->open_requests++;
        *slot = request_new(server, connection, method, path);
        return take_headers(*slot);
    }

    struct request *request = *slot;
    if (*size)
        return take_body(request, data, TAKE(*size));

    /* The time that a handler takes is not the client's idleness. */
    deadline_suspend(deadline_of(connection));
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    if (!request->refusal)
        request->refusal = handle(request);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              (unsigned)server->options->idle_seconds);
    return request->refusal ? send_refusal(request) : send_reply(request);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **slot,
                           enum MHD_RequestTerminationCode code G_GNUC_UNUSED)
{
    struct server *server = context;
    if (!*slot)
        return;

    request_free(g_steal_pointer(slot));
    server->open_requests--;
    deadline_restart(deadline_of(connection), 0, g_get_monotonic_time());
}

/* The library tells of a connection's end before it closes the socket. */
static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    struct server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        server->open_connections--;
        deadline_free(g_steal_pointer(slot));
        return;
    }

    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    server->open_connections++;
    *slot = deadline_new(server->deadlines, socket, g_get_monotonic_time());
}

static struct MHD_Daemon *start_daemon(struct server *server, unsigned flags,
                                       const struct MHD_OptionItem *tls)
{
    const struct server_options *options = server->options;

    /* Past the stated limit there is room to say no; past twice that, connections are closed. */
    unsigned hard_limit = 2 * options->most_connections;
    bool is_private = options->behind_proxy || server->listener.is_loopback;
    unsigned address_limit = is_private ? 0 : (options->most_connections + 3) / 4;

    const struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener.socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, hard_limit, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, address_limit, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, options->idle_seconds, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_request_end, server},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_END, 0, NULL},
    };
    flags |= MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    struct MHD_Daemon *daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, settings,
                         MHD_OPTION_ARRAY, tls, MHD_OPTION_END);

    /* A daemon that fails to start may have closed the socket, whose number is then another's. */
    if (!daemon)
        server->listener.socket = -1;
    return daemon;
}

struct error *http_start(struct server *server)
{
    if (!server->tls_key) {
        server->daemon = start_daemon(server, 0, &(struct MHD_OptionItem){MHD_OPTION_END, 0, NULL});
        return server->daemon ? NULL : error_from_errno("cannot start the HTTP server");
    }

    const struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)g_bytes_get_data(server->tls_certificate, NULL)},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)g_bytes_get_data(server->tls_key, NULL)},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon = start_daemon(server, MHD_USE_TLS, tls);
    if (!server->daemon)
        return error_new(ERROR_INVALID, "%s and %s are not a certificate and its key, in PEM form",
                         server->options->tls_certificate, server->options->tls_key);
    return NULL;
}

void http_stop(struct server *server)
{
    server->is_stopping = true;
    MHD_quiesce_daemon(server->daemon);

    gint64 deadline = g_get_monotonic_time() + STOP_MICROSECONDS;
    while (server->open_requests > 0 && g_get_monotonic_time() < deadline)
        g_usleep(STOP_POLL_MICROSECONDS);
    MHD_stop_daemon(server->daemon);
}
