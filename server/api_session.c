/* Signing a browser in and out. It keeps a session's secret, never the token that opened it. */
#include <time.h>

#include "server/access.h"
#include "server/routes.h"

enum {
    SESSION_SECONDS = 14 * 24 * 60 * 60
};

struct sign_in {
    const struct bearer_token *token;
    char *secret;
};

static struct error *open_session(struct db *db, void *context)
{
    struct sign_in *sign_in = context;
    const struct bearer_token *token = sign_in->token;
    struct bearer_token session = {
        .kind = TOKEN_SESSION,
        .name = token->name,
        .expires = time(NULL) + SESSION_SECONDS,
    };

    if (token->kind == TOKEN_LINK)
        TRY(db_revoke_token(db, token->id));
    else
        session.parent = token->id;
    return db_add_token(db, &session, &sign_in->secret);
}

struct error *post_session(struct request *request)
{
    AUTO_JSON body = NULL;
    TRY(access_check_same_site(request));
    TRY(request_json(request, &body));

    const char *given = json_string_value(json_object_get(body, "token"));
    g_autofree char *secret = g_strstrip(g_strdup(given ? given : ""));
    SCOPED(bearer_token) token = {0};
    TRY(access_find_token(request, secret, &token));
    if (token.kind != TOKEN_ADMIN && token.kind != TOKEN_LINK)
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "signing in takes an admin token");

    struct sign_in sign_in = {.token = &token};
    struct error *error = group_commit_run(request->server->submissions, open_session, &sign_in);
    g_autofree char *session = sign_in.secret;
    if (error)
        return error;

    access_set_cookie(request, session, SESSION_SECONDS);
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return NULL;
}

struct error *get_session(struct request *request)
{
    reply_shape(request, &bearer_token_shape, &request->token);
    return NULL;
}

struct error *delete_session(struct request *request)
{
    if (request->token.kind == TOKEN_SESSION)
        TRY(db_revoke_token(request->db, request->token.id));

    access_set_cookie(request, "", 0);
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return NULL;
}
