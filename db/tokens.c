#include "db/tokens.h"

#include "core/base/digest.h"
#include "db/statement.h"

#define SELECT_TOKENS                                                                              \
    "SELECT id, kind, name, created, expires, parent, job FROM tokens"                             \
    " WHERE (expires IS NULL OR expires > unixepoch())"

enum {
    SECRET_DIGITS = 48
};

const char *const token_kind_names[] = {"submit", "admin", "session", "link", "job", NULL};

/* clang-format off */
SHAPE(bearer_token,
      FIELD(bearer_token, id),
      ENUM_FIELD(bearer_token, kind, token_kind_names),
      FIELD(bearer_token, name),
      FIELD(bearer_token, created),
      FIELD(bearer_token, expires),
      FIELD(bearer_token, parent),
      FIELD(bearer_token, job));

SHAPE(bearer_tokens, LIST_FIELD(bearer_tokens, rows, bearer_token));
/* clang-format on */

struct error *db_add_token(struct db *db, const struct bearer_token *token, char **secret)
{
    const char *kind = token_kind_names[token->kind];
    g_autofree char *digits = random_hex(SECRET_DIGITS);
    g_autofree char *made = g_strdup_printf("ct_%s_%s", kind, digits);
    g_autofree char *id = id_from_text(made);
    struct digest digest = digest_of(made, strlen(made));

    TRY(sql_run(db, "DELETE FROM tokens WHERE expires <= unixepoch()", NULL));
    TRY(sql_run(db,
                "INSERT INTO tokens (id, digest, kind, name, created, expires, parent, job)"
                " VALUES (?1, ?2, ?3, ?4, unixepoch(), nullif(?5, 0), ?6, nullif(?7, 0))",
                VALUES(TEXT(id), TEXT(digest.hex), TEXT(kind), TEXT(token->name),
                       INTEGER(token->expires), TEXT(token->parent), INTEGER(token->job))));

    *secret = g_steal_pointer(&made);
    return NULL;
}

struct error *db_find_token(struct db *db, const char *secret, struct bearer_token *token)
{
    struct digest digest = digest_of(secret, strlen(secret));
    SCOPED(bearer_tokens) found = {0};
    TRY(sql_list(db, SELECT_TOKENS " AND digest = ?1", VALUES(TEXT(digest.hex)),
                 &bearer_token_shape, &found.rows));
    if (found.rows.count == 0)
        return error_new(ERROR_NOT_FOUND, "the token is unknown, revoked or expired");

    *token = TAKE(found.rows.items[0]);
    return NULL;
}

struct error *db_list_tokens(struct db *db, struct bearer_tokens *tokens)
{
    return sql_list(db, SELECT_TOKENS " ORDER BY rowid", NULL, &bearer_token_shape, &tokens->rows);
}

struct error *db_revoke_token(struct db *db, const char *name)
{
    struct digest digest = digest_of(name, strlen(name));
    TRY(sql_run(db, "DELETE FROM tokens WHERE id = ?1 OR digest = ?2",
                VALUES(TEXT(name), TEXT(digest.hex))));
    if (sql_changes(db) == 0)
        return error_new(ERROR_NOT_FOUND, "there is no such token; see `crashtool token list`");
    return NULL;
}
