#include "server/access.h"

#include <inttypes.h>

#include "server/routes.h"

#define BEARER "Bearer "
#define PAGE_HEADER "X-Requested-With"

static const char *forwarded_header(const struct request *request, const char *name)
{
    return request->server->options->behind_proxy ? request_header(request, name) : NULL;
}

/* Cookies know no ports, so two servers on one host would sign each other's users out. */
static char *cookie_name(const struct request *request)
{
    return g_strdup_printf("crashtool_session_%d", request->server->listener.port);
}

/* With no Path, a browser keeps it for the API's folder as it sees that, with any proxy's prefix.
 */
void access_set_cookie(struct request *request, const char *secret, int seconds)
{
    bool is_secure = request->server->tls_key ||
                     g_strcmp0(forwarded_header(request, "X-Forwarded-Proto"), "https") == 0;
    g_autofree char *name = cookie_name(request);
    reply_header(request, MHD_HTTP_HEADER_SET_COOKIE,
                 "%s=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", name, secret, seconds,
                 is_secure ? "; Secure" : "");
}

static bool only_reads(const struct request *request)
{
    return strcmp(request->route->method, "GET") == 0;
}

static bool comes_from_elsewhere(const struct request *request)
{
    const char *site = request_header(request, "Sec-Fetch-Site");
    if (site)
        return strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;

    const char *origin = request_header(request, "Origin");
    if (!origin)
        return false;

    const char *host = forwarded_header(request, "X-Forwarded-Host");
    const char *authority = strstr(origin, "://");
    return !authority ||
           g_strcmp0(authority + strlen("://"), host ? host : request_header(request, "Host")) != 0;
}

/* Another site cannot add a header without asking first, and this server grants no such wish. */
struct error *access_check_same_site(struct request *request)
{
    if (comes_from_elsewhere(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "the request came from another site");
    if (!only_reads(request) && !request_header(request, PAGE_HEADER))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "a browser's changes need the header " PAGE_HEADER);
    return NULL;
}

static struct error *refuse_stranger(struct request *request, const char *reason)
{
    reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"crashtool\"");
    return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s; `crashtool token add` makes one",
                          reason);
}

struct error *access_find_token(struct request *request, const char *secret,
                                struct bearer_token *token)
{
    struct db *db = db_pool_take(request->server->quick_connections);
    AUTO(error) error = db_find_token(db, secret, token);
    db_pool_give_back(request->server->quick_connections, db);

    if (!error)
        return NULL;
    if (error->kind == ERROR_NOT_FOUND)
        return refuse_stranger(request, error->message);
    return error_new(ERROR_FAILED, "%s", error->message);
}

static const char *bearer_secret(const struct request *request)
{
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    bool is_bearer = header && g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) == 0;
    return is_bearer ? header + strlen(BEARER) : NULL;
}

static struct error *identify_bearer(struct request *request, const char *secret)
{
    struct known_tokens *known = &request->server->known_tokens;
    if (request->route->access == SUBMITTER && known_tokens_have(known, secret)) {
        request->token.kind = TOKEN_SUBMIT;
        return NULL;
    }

    TRY(access_find_token(request, secret, &request->token));
    if (request->token.kind == TOKEN_SUBMIT)
        known_tokens_add(known, secret);
    return NULL;
}

struct error *access_confirm_submitter(struct request *request, struct db *db,
                                       struct error **refusal)
{
    if (request->token.id)
        return NULL;

    AUTO(error) error = db_find_token(db, bearer_secret(request), &request->token);
    if (!error || error->kind != ERROR_NOT_FOUND)
        return g_steal_pointer(&error);

    *refusal = refuse_stranger(request, error->message);
    return NULL;
}

static struct error *identify(struct request *request)
{
    const char *secret = bearer_secret(request);
    if (secret)
        return identify_bearer(request, secret);

    /* A stale cookie of this name that has a longer path comes first. */
    g_autofree char *name = cookie_name(request);
    const char *cookie = request_last_value(request, MHD_COOKIE_KIND, name);
    if (!cookie)
        return refuse_stranger(request, "this needs a bearer token");

    TRY(access_check_same_site(request));
    return access_find_token(request, cookie, &request->token);
}

static bool token_suffices(const struct request *request)
{
    const struct bearer_token *token = &request->token;
    if (token->kind == TOKEN_ADMIN || token->kind == TOKEN_SESSION)
        return true;
    if (token->kind == TOKEN_SUBMIT)
        return request->route->access == SUBMITTER;

    g_autofree char *job = g_strdup_printf("%" PRId64, token->job);
    return token->kind == TOKEN_JOB && request->route->access == JOB_OWNER &&
           strcmp(request->parts[0], job) == 0;
}

/* Of the forwarded addresses only the last is our proxy's word; the others are the client's. */
static const struct sockaddr *client_address(const struct request *request,
                                             struct sockaddr_storage *forwarded)
{
    const char *list = NULL;
    if (request->server->options->behind_proxy)
        list = request_last_value(request, MHD_HEADER_KIND, "X-Forwarded-For");

    const char *comma = list ? strrchr(list, ',') : NULL;
    const char *last = comma ? comma + 1 : list;
    if (last && address_parse(last + strspn(last, " "), forwarded))
        return (struct sockaddr *)forwarded;

    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
        ->client_addr;
}

static struct error *check_rate(struct request *request)
{
    const struct server *server = request->server;
    struct sockaddr_storage forwarded;
    const struct sockaddr *address = client_address(request, &forwarded);
    if (!server->rate_limit ||
        (server->options->rate_spares_loopback && address_is_loopback(address)))
        return NULL;

    int wait = rate_limit_admit(server->rate_limit, address_owner(address), g_get_monotonic_time());
    if (wait == 0)
        return NULL;

    reply_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "%d", wait);
    return request_refuse(request, MHD_HTTP_TOO_MANY_REQUESTS,
                          "over the limit of %d requests a minute; try again in %d s",
                          server->options->rate, wait);
}

struct error *access_check(struct request *request)
{
    enum access access = request->route->access;
    if (access == SUBMITTER || (access == ANYONE && !only_reads(request)))
        TRY(check_rate(request));
    if (access == ANYONE)
        return NULL;

    TRY(identify(request));
    if (!token_suffices(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "this %s token may not do that; use an admin token",
                              token_kind_names[request->token.kind]);
    return NULL;
}
