#include "cli/output.h"
#include "cli/times.h"
#include "cli/verb.h"
#include "core/base/digest.h"
#include "db/tokens.h"

static char *name;

static const GOptionEntry options[] = {
    OPTION_TEXT("name", 0, &name, "TEXT", "who or what the new token is for"),
    OPTIONS_END,
};

static struct error *add_token(struct invocation *invocation, const char *kind)
{
    int index = name_index(token_kind_names, kind);
    if (index != TOKEN_SUBMIT && index != TOKEN_ADMIN)
        return error_new(ERROR_USAGE, "a token's kind is submit or admin, not '%s'", kind);

    g_autofree char *secret = NULL;
    TRY(invocation_open_db(invocation));
    TRY(db_add_token(invocation->db, &(struct bearer_token){.kind = index, .name = name}, &secret));

    g_autofree char *id = id_from_text(secret);
    if (invocation->json)
        print_json(json_pack("{ss ss ss}", "id", id, "kind", kind, "token", secret));
    else
        print_line("%s", secret);
    return NULL;
}

static void print_tokens(const struct bearer_tokens *tokens)
{
    SCOPED(table) table = table_new("ID\tKIND\tCREATED\tNAME");
    FOR_EACH (token, tokens->rows) {
        g_autofree char *created = time_text(token->created);
        table_add(&table, "%s", token->id);
        table_add(&table, "%s", token_kind_names[token->kind]);
        table_add(&table, "%s", created);
        table_add(&table, "%s", or_dash(token->name));
    }
    table_print(&table, "");
}

static struct error *list_tokens(struct invocation *invocation)
{
    SCOPED(bearer_tokens) tokens = {0};
    TRY(invocation_open_db(invocation));
    TRY(db_list_tokens(invocation->db, &tokens));

    if (invocation->json)
        print_json(shape_list_to_json(&bearer_token_shape, &tokens.rows, EVERY_FIELD));
    else if (tokens.rows.count > 0)
        print_tokens(&tokens);
    else
        print_notice("no tokens; make one with `crashtool token add admin`");
    return NULL;
}

static struct error *run_token(struct invocation *invocation)
{
    const char *action = invocation->arguments[0];
    const char *subject = invocation->arguments[1];
    if (strcmp(action, "add") == 0 && subject)
        return add_token(invocation, subject);
    if (strcmp(action, "list") == 0 && !subject)
        return list_tokens(invocation);
    if (strcmp(action, "revoke") != 0 || !subject)
        return error_new(ERROR_USAGE, "usage: crashtool token %s", verb_token.arguments);

    TRY(invocation_open_db(invocation));
    return db_revoke_token(invocation->db, subject);
}

const struct verb verb_token = {
    .name = "token",
    .arguments = "add submit|admin | list | revoke ID",
    .summary = "make, list or revoke the server's tokens",
    .details = "A submit token can only send reports, so it may ship inside an application.\n"
               "An admin token reads and changes everything. A token is printed only once.",
    .example = "crashtool token add submit --name 'viewer 2.1'",
    .options = options,
    .least_arguments = 1,
    .most_arguments = 2,
    .has_json = true,
    .run = run_token,
};
