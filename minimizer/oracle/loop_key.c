#include "minimizer/oracle/loop_key.h"

#include "core/base/definitions.h"
#include "core/base/digest.h"

enum {
    DEEPEST = 256,
    MOST_ROUNDS = 32,
};

struct slice {
    const struct token_list *tokens;
    GHashTable *names;     /* that the loop's end depends on */
    GHashTable *functions; /* those of them that are called */
    GString *text;
    int depth;
};

static bool is_any(const struct slice *slice, size_t index, const char *const *texts)
{
    while (*texts && !token_list_has(slice->tokens, index, *texts))
        texts++;
    return *texts != NULL;
}

/* NULL for a token that is no word, or that names a member. */
static char *name_at(const struct slice *slice, size_t index)
{
    static const char *const selectors[] = {".", "->", NULL};
    const struct token *token = &slice->tokens->items[index];
    if (token->kind != TOKEN_WORD || is_any(slice, index - 1, selectors))
        return NULL;
    return g_strndup(token->text, token->length);
}

static bool has_name_in(const struct slice *slice, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        g_autofree char *name = name_at(slice, i);
        if (name && g_hash_table_contains(slice->names, name))
            return true;
    }
    return false;
}

/* Whether the nearest name before the operator, outside subscripts, is one that matters. */
static bool target_matters(const struct slice *slice, size_t begin, size_t sign)
{
    int subscripts = 0;
    for (size_t i = sign; i-- > begin;) {
        subscripts += token_list_has(slice->tokens, i, "]") - token_list_has(slice->tokens, i, "[");
        g_autofree char *name = subscripts == 0 ? name_at(slice, i) : NULL;
        if (name)
            return g_hash_table_contains(slice->names, name);
    }
    return false;
}

static bool affects_end(const struct slice *slice, struct token_run run)
{
    static const char *const jumps[] = {"break", "continue", "return", "goto", NULL};
    static const char *const steps[] = {"++", "--", NULL};
    static const char *const assignments[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", NULL};

    bool assigns = false;
    for (size_t i = run.begin; i < run.end; i++) {
        bool is_step = is_any(slice, i, steps);
        bool writes = is_step || is_any(slice, i, assignments);
        bool may_write_next = is_step || token_list_has(slice->tokens, i, "&");
        if (is_any(slice, i, jumps) || (writes && target_matters(slice, run.begin, i)) ||
            (may_write_next && has_name_in(slice, i + 1, MIN(i + 2, run.end))))
            return true;
        assigns |= writes;
    }

    /* A bare call may write through any pointer that it is given. */
    return !assigns && token_list_has(slice->tokens, run.begin + 1, "(") &&
           has_name_in(slice, run.begin + 1, run.end);
}

static void take(struct slice *slice, struct token_run run)
{
    for (size_t i = run.begin; i < run.end; i++) {
        const struct token *token = &slice->tokens->items[i];
        g_string_append_printf(slice->text, "%.*s ", (int)token->length, token->text);

        char *name = name_at(slice, i);
        if (name)
            g_hash_table_add(
                token_list_has(slice->tokens, i + 1, "(") ? slice->functions : slice->names, name);
    }
}

static bool take_what_matters(struct slice *slice, struct token_run run);

static bool take_compound(struct slice *slice, const struct statement *statement)
{
    size_t before = slice->text->len;
    bool matters = take_what_matters(slice, statement->body);
    if (statement->kind == STATEMENT_BLOCK)
        return matters;

    g_string_append(slice->text, "else ");
    matters |= take_what_matters(slice, statement->otherwise);

    struct token_run head = {statement->control.begin + 1, statement->control.end};
    if (!matters && !affects_end(slice, head)) {
        g_string_truncate(slice->text, before);
        return false;
    }
    take(slice, statement->control);
    return true;
}

static bool take_what_matters(struct slice *slice, struct token_run run)
{
    bool any_matters = false;
    slice->depth++;
    for (size_t at = run.begin; at < run.end;) {
        struct statement statement = statement_at(slice->tokens, at);
        if (statement.kind != STATEMENT_SIMPLE && slice->depth < DEEPEST) {
            any_matters |= take_compound(slice, &statement);
        } else if (affects_end(slice, statement.whole)) {
            take(slice, statement.whole);
            any_matters = true;
        }
        at = statement.whole.end;
    }
    slice->depth--;
    return any_matters;
}

static void add_functions(const struct slice *slice, const char *source)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(slice->functions), (GCompareFunc)strcmp);
    for (const GList *link = names; link; link = link->next) {
        static const char *const keywords[] = {"if", "while", "switch", NULL};
        g_autofree char *digest =
            g_strv_contains(keywords, link->data) ? NULL : definition_digest(source, link->data);
        g_string_append(slice->text, digest ?: "");
    }
}

/* ---- Rewordings that leave the loop as it is */

/* The number that the variable starts as and that nothing changes, or NULL. */
static const struct token *constant_of(const struct slice *slice, const char *name)
{
    static const char *const writes[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", NULL};
    static const char *const takers[] = {"++", "--", "&", NULL};
    const struct token_list *tokens = slice->tokens;
    const struct token *constant = NULL;
    for (size_t i = 1; i + 3 < tokens->count; i++) {
        if (!token_list_has(tokens, i, name) ||
            (!is_any(slice, i + 1, writes) && !is_any(slice, i - 1, takers)))
            continue;
        if (constant || !token_list_has(tokens, i + 1, "=") ||
            !token_list_has(tokens, i + 3, ";") || tokens->items[i - 1].kind != TOKEN_WORD ||
            tokens->items[i + 2].kind != TOKEN_NUMBER)
            return NULL;
        constant = &tokens->items[i + 2];
    }
    return constant;
}

/* A constant stands for its variable, and a vector for the only component that is used. */
static void write_plainly(struct slice *slice, const char *name)
{
    g_autofree char *word = g_strdup_printf(" %s ", name);
    const struct token *constant = constant_of(slice, name);
    if (constant) {
        g_autofree char *number = g_strdup_printf(" %.*s ", (int)constant->length, constant->text);
        g_string_replace(slice->text, word, number, 0);
        return;
    }

    const char *first = strstr(slice->text->str, word);
    const char *after = first ? first + strlen(word) : NULL;
    if (!after || !g_str_has_prefix(after, ". "))
        return;

    g_autofree char *selected = g_strndup(first, strlen(word) + 2 + strcspn(after + 2, " ") + 1);
    g_autoptr(GString) plain = g_string_new(slice->text->str);
    g_autoptr(GString) counted = g_string_new(slice->text->str);
    if (g_string_replace(plain, selected, word, 0) == g_string_replace(counted, word, word, 0))
        g_string_assign(slice->text, plain->str);
}

char *loop_key(const char *source, const struct token_list *tokens, const struct statement *loop)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct slice slice = {tokens, names, functions, .text = text};

    /* Each statement that matters brings the names that it reads. */
    size_t known = SIZE_MAX;
    for (int round = 0; round < MOST_ROUNDS && known != g_hash_table_size(names); round++) {
        known = g_hash_table_size(names);
        g_string_assign(text, " ");
        take(&slice, loop->control);
        take_what_matters(&slice, loop->body);
    }

    g_autoptr(GList) variables = g_hash_table_get_keys(names);
    for (const GList *link = variables; link; link = link->next)
        write_plainly(&slice, link->data);

    add_functions(&slice, source);
    return id_from_text(text->str);
}
