#include "diagnosis/outline.h"

void span_list_clear(struct span_list *spans)
{
    g_free(spans->items);
    *spans = (struct span_list){0};
}

bool outline_has(const struct outline *outline, size_t at, const char *text)
{
    return at < outline->tokens.count && token_is(&outline->tokens.items[at], text);
}

bool outline_is_word(const struct outline *outline, size_t at)
{
    return at < outline->tokens.count && outline->tokens.items[at].kind == TOKEN_WORD;
}

struct span outline_inside(const struct outline *outline, size_t open)
{
    return (struct span){open + 1, token_list_match(&outline->tokens, open)};
}

static bool is_opening(const struct outline *outline, size_t at)
{
    return outline_has(outline, at, "(") || outline_has(outline, at, "[") ||
           outline_has(outline, at, "{");
}

struct span_list outline_split(const struct outline *outline, struct span span)
{
    struct span_list pieces = {0};
    size_t first = span.first;
    for (size_t at = span.first; at < span.end; at++) {
        if (is_opening(outline, at)) {
            at = outline_inside(outline, at).end;
        } else if (outline_has(outline, at, ",")) {
            *list_add(&pieces) = (struct span){first, at};
            first = at + 1;
        }
    }

    if (first < span.end)
        *list_add(&pieces) = (struct span){first, span.end};
    return pieces;
}

char *outline_text(const struct outline *outline, struct span span)
{
    GString *text = g_string_new(NULL);
    for (size_t at = span.first; at < MIN(span.end, outline->tokens.count); at++) {
        const struct token *token = &outline->tokens.items[at];
        if (at > span.first && token[-1].text + token[-1].length != token->text)
            g_string_append_c(text, ' ');
        g_string_append_len(text, token->text, (gssize)token->length);
    }
    return g_string_free(text, FALSE);
}

char *outline_word(const struct outline *outline, size_t at)
{
    return outline_text(outline, (struct span){at, at + 1});
}

/* ---- Reading */

/* Drops the directives. Gives, for each token that stays, whether it stands inside an #if. */
static GByteArray *drop_directives(struct token_list *tokens)
{
    GByteArray *is_conditional = g_byte_array_new();
    size_t depth = 0;
    size_t kept = 0;
    bool follows_hash = false;

    for (size_t i = 0; i < tokens->count; i++) {
        const struct token token = tokens->items[i];
        if (!token.in_directive) {
            tokens->items[kept++] = token;
            g_byte_array_append(is_conditional, &(uint8_t){depth > 0}, 1);
        } else if (follows_hash && token.length >= 2 && strncmp(token.text, "if", 2) == 0) {
            depth++;
        } else if (follows_hash && token_is(&token, "endif") && depth > 0) {
            depth--;
        }
        follows_hash = token_is(&token, "#");
    }
    tokens->count = kept;
    return is_conditional;
}

static size_t skip_attributes(const struct outline *outline, size_t at)
{
    while (outline_has(outline, at, "__attribute__") && outline_has(outline, at + 1, "("))
        at = outline_inside(outline, at + 1).end + 1;
    return at;
}

/* Reads what may be a function with its name at `at`. Gives the last token that it has used. */
static size_t read_function(struct outline *outline, size_t at, const GByteArray *is_conditional)
{
    struct span parameters = outline_inside(outline, at + 1);
    size_t next = skip_attributes(outline, parameters.end + 1);

    bool has_type = outline_is_word(outline, at - 1) || outline_has(outline, at - 1, "*");
    bool is_defined = outline_has(outline, next, "{");
    if (!is_defined && !(has_type && outline_has(outline, next, ";")))
        return parameters.end;

    struct span body = is_defined ? outline_inside(outline, next) : (struct span){next, next};
    *list_add(&outline->functions) = (struct function){
        .name = outline_word(outline, at),
        .line = outline->tokens.items[at].line,
        .parameters = parameters,
        .body = body,
        .is_defined = is_defined,
        .is_conditional = memchr(is_conditional->data + at, true, body.end - at) != NULL,
    };
    return body.end;
}

static void index_definitions(struct outline *outline)
{
    outline->definitions = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (function, outline->functions) {
        if (!function->is_defined)
            continue;

        struct function *earlier = g_hash_table_lookup(outline->definitions, function->name);
        if (earlier)
            earlier->is_overloaded = true;
        else
            g_hash_table_insert(outline->definitions, function->name, function);
    }
}

struct outline outline_of(const struct trace *trace, uint32_t program)
{
    struct outline outline = {.source = program_source(trace, program)};
    if (!outline.source.text)
        return outline;

    outline.tokens = tokenize(outline.source.text);
    g_autoptr(GByteArray) is_conditional = drop_directives(&outline.tokens);

    for (size_t at = 0; at < outline.tokens.count; at++) {
        bool is_name = outline_is_word(&outline, at) && !outline_has(&outline, at, "__attribute__");
        if (is_name && outline_has(&outline, at + 1, "("))
            at = read_function(&outline, at, is_conditional);
        else if (is_opening(&outline, at))
            at = outline_inside(&outline, at).end;
    }
    index_definitions(&outline);
    return outline;
}

void outline_clear(struct outline *outline)
{
    FOR_EACH (function, outline->functions)
        g_free(function->name);
    g_free(outline->functions.items);
    g_clear_pointer(&outline->definitions, g_hash_table_unref);
    token_list_clear(&outline->tokens);
    source_clear(&outline->source);
    *outline = (struct outline){0};
}

/* ---- Calls */

const struct function *outline_function(const struct outline *outline, const char *name)
{
    return outline->definitions && name ? g_hash_table_lookup(outline->definitions, name) : NULL;
}

const struct function *outline_callee(const struct outline *outline, size_t at)
{
    if (!outline_is_word(outline, at) || !outline_has(outline, at + 1, "("))
        return NULL;

    g_autofree char *name = outline_word(outline, at);
    return outline_function(outline, name);
}

GPtrArray *outline_reachable(const struct outline *outline, const char *name)
{
    GPtrArray *reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    const struct function *root = outline_function(outline, name);
    if (root && g_hash_table_add(seen, (void *)root))
        g_ptr_array_add(reached, (void *)root);

    for (unsigned i = 0; i < reached->len; i++) {
        const struct function *caller = reached->pdata[i];
        for (size_t at = caller->body.first; at < caller->body.end; at++) {
            const struct function *callee = outline_callee(outline, at);
            if (callee && g_hash_table_add(seen, (void *)callee))
                g_ptr_array_add(reached, (void *)callee);
        }
    }
    return reached;
}
