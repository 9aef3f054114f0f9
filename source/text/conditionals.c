#include "source/text/conditionals.h"

#include "core/trace/options.h"
#include "source/text/constants.h"

enum {
    LONGEST_MEANING = 4096,
    MOST_ADDED = 1 << 16, /* tokens */
};

enum branch {
    BRANCH_SOUGHT, /* none has been taken so far */
    BRANCH_TAKEN,
    BRANCH_OVER, /* an earlier one was taken, or the whole conditional is skipped */
    BRANCH_UNSURE,
};

struct scan {
    struct macro_scope scope;
    const struct token_list *tokens;
    LIST_OF(enum branch) open;
    GStringChunk *texts; /* for the tokens that macros give */
    int depth;           /* of braces */
    size_t unsure;       /* how many of those are */
};

static bool is_skipping(const struct scan *scan)
{
    enum branch last = scan->open.count ? scan->open.items[scan->open.count - 1] : BRANCH_TAKEN;
    return last == BRANCH_SOUGHT || last == BRANCH_OVER;
}

static void define_options(GHashTable *meanings, const char *options)
{
    SCOPED(string_list) arguments = options_macro_arguments(options);
    FOR_EACH (argument, arguments) {
        const char *macro = option_value(*argument);
        size_t length = strcspn(macro, "=(");
        g_autofree char *name = g_strndup(macro, length);
        const char *equals = strchr(macro, '=');
        if (option_letter(*argument) == 'U')
            g_hash_table_remove(meanings, name);
        else
            g_hash_table_replace(meanings, g_strdup(name),
                                 g_strdup(macro[length] == '(' ? macro + length
                                          : equals             ? equals + 1
                                                               : "1"));
    }
}

static void follow_macro(struct scan *scan, const char *word, size_t name, size_t end)
{
    bool defines = strcmp(word, "define") == 0;
    if (strcmp(word, "include") == 0)
        scan->scope.has_all = false;
    if (name >= end || (!defines && strcmp(word, "undef") != 0))
        return;

    g_autofree char *key = token_list_join(scan->tokens, name, name + 1, "");
    g_autofree char *meaning = token_list_join(scan->tokens, name + 1, end, " ");
    if (defines || scan->unsure)
        g_hash_table_replace(scan->scope.meanings, g_strdup(key),
                             g_strdup(scan->unsure ? UNSURE_MEANING : meaning));
    else
        g_hash_table_remove(scan->scope.meanings, key);
}

static enum branch decide(struct scan *scan, const char *word, size_t first, size_t end)
{
    g_autofree char *operand = token_list_join(scan->tokens, first, end, " ");
    const char *test = g_str_has_suffix(word, "ndef")  ? "!defined "
                       : g_str_has_suffix(word, "def") ? "defined "
                                                       : "";
    g_autofree char *condition = g_strconcat(test, operand, NULL);

    int64_t value = 1;
    if (strcmp(word, "else") != 0 && !constant_value(&scan->scope, condition, &value)) {
        scan->unsure++;
        return BRANCH_UNSURE;
    }
    return value ? BRANCH_TAKEN : BRANCH_SOUGHT;
}

/* Whether the directive stays. */
static bool follow_directive(struct scan *scan, size_t start, size_t end)
{
    g_autofree char *word = token_list_join(scan->tokens, start + 1, MIN(start + 2, end), "");
    bool closes = strcmp(word, "endif") == 0;
    if (g_str_has_prefix(word, "if")) {
        enum branch first = is_skipping(scan) ? BRANCH_OVER : BRANCH_SOUGHT;
        *list_add(&scan->open) = first;
    } else if (scan->open.count == 0 || (!closes && !g_str_has_prefix(word, "el"))) {
        if (!is_skipping(scan))
            follow_macro(scan, word, start + 2, end);
        return !is_skipping(scan);
    }

    enum branch *branch = &scan->open.items[scan->open.count - 1];
    if (*branch == BRANCH_TAKEN)
        *branch = BRANCH_OVER;
    else if (*branch == BRANCH_SOUGHT && !closes)
        *branch = decide(scan, word, start + 2, end);

    bool stays = *branch == BRANCH_UNSURE;
    scan->unsure -= closes && stays;
    if (closes)
        list_remove(&scan->open, scan->open.count - 1);
    return stays;
}

/* Other macros stay, as a reader knows types by them. */
static bool hides_declarations(const struct scan *scan, size_t index, const char *meaning)
{
    if (!meaning || *meaning == '(' || strcmp(meaning, UNSURE_MEANING) == 0 ||
        strlen(meaning) > LONGEST_MEANING)
        return false;
    if (token_list_has(scan->tokens, index + 1, "("))
        return !strchr(meaning, ' ');
    return !*meaning || strchr(meaning, ',');
}

static void add_code_token(struct scan *scan, size_t index, struct token_list *kept)
{
    const struct token *token = &scan->tokens->items[index];
    scan->depth = MAX(scan->depth + token_is(token, "{") - token_is(token, "}"), 0);
    g_autofree char *word = token->kind == TOKEN_WORD && scan->depth == 0
                                ? g_strndup(token->text, token->length)
                                : NULL;
    const char *meaning = word ? g_hash_table_lookup(scan->scope.meanings, word) : NULL;
    if (!hides_declarations(scan, index, meaning) ||
        kept->count > scan->tokens->count + MOST_ADDED) {
        *list_add(kept) = *token;
        return;
    }

    SCOPED(token_list) words = tokenize(g_string_chunk_insert_const(scan->texts, meaning));
    FOR_EACH (each, words)
        *list_add(kept) = (struct token){each->kind, each->text, each->length, .line = token->line};
}

struct token_list tokens_under_options(const struct api_source *language, const char *text,
                                       const char *options, GStringChunk *texts)
{
    SCOPED(token_list) tokens = tokenize(text);
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    define_options(meanings, options);
    struct scan scan = {{language, meanings, true}, .tokens = &tokens, .texts = texts};

    struct token_list kept = {0};
    for (size_t i = 0, end; i < tokens.count; i = end) {
        bool is_directive = tokens.items[i].starts_directive;
        end = is_directive ? token_list_directive_end(&tokens, i) : i + 1;
        if (!is_directive && !is_skipping(&scan))
            add_code_token(&scan, i, &kept);

        bool stays = is_directive && follow_directive(&scan, i, end);
        for (size_t k = i; stays && k < end; k++)
            *list_add(&kept) = tokens.items[k];
    }

    g_free(scan.open.items);
    return kept;
}
