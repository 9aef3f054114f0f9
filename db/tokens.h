/* Bearer tokens. Only their digests are stored, so a secret is seen once: when it is made. */
#pragma once

#include "core/base/shape.h"
#include "db/db.h"

enum token_kind {
    TOKEN_SUBMIT,
    TOKEN_ADMIN,
    TOKEN_SESSION, /* a browser's cookie, with an admin's rights */
    TOKEN_LINK,    /* opens one session, and nothing else */
    TOKEN_JOB,     /* good for one attempt at one job */
};

extern const char *const token_kind_names[];

struct bearer_token {
    char *id; /* the start of its digest */
    enum token_kind kind;
    char *name;
    int64_t created;
    int64_t expires; /* or 0 */
    char *parent;    /* the id of the token whose revocation ends this one too, or NULL */
    int64_t job;     /* or 0 */
};
DECLARE_SHAPE(bearer_token)

struct bearer_tokens {
    LIST_OF(struct bearer_token) rows;
};
DECLARE_SHAPE(bearer_tokens)

/* Takes all of `token` but its id and its time of creation. The caller frees the secret. */
MUST_CHECK struct error *db_add_token(struct db *db, const struct bearer_token *token,
                                      char **secret);

/* Fails with ERROR_NOT_FOUND for a secret that is unknown, revoked or expired. */
MUST_CHECK struct error *db_find_token(struct db *db, const char *secret,
                                       struct bearer_token *token);

/* Those that still hold, oldest first. */
MUST_CHECK struct error *db_list_tokens(struct db *db, struct bearer_tokens *tokens);

/* `name` is the token's id or its secret. Fails with ERROR_NOT_FOUND where there is none. */
MUST_CHECK struct error *db_revoke_token(struct db *db, const char *name);
