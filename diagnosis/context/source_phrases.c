/* The half of phrases.h that quotes the source at fault. */
#include "diagnosis/context/phrases.h"
#include "source/text/conditionals.h"

enum {
    LONGEST_STATEMENT = 300,
    LONGEST_MACRO = 600,
    MOST_LINES = 4, /* of a statement */
    MOST_MACROS = 4,
};

static const char *shortened(struct diagnosis_context *context, GString *whole, int longest)
{
    const char *text = g_strstrip(whole->str);
    return phrase(context, "%.*s%s", longest, text, strlen(text) > (size_t)longest ? " ..." : "");
}

static bool is_unfinished(const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    int depth = 0;
    FOR_EACH (token, tokens) {
        if (token->kind == TOKEN_PUNCTUATION)
            depth += (strchr("([", *token->text) != NULL) - (strchr(")]", *token->text) != NULL);
    }
    return depth > 0 && !strstr(text, "//");
}

/* With the lines that close its brackets, as one. */
static const char *statement_phrase(struct diagnosis_context *context, int line)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (int i = 0; i < MOST_LINES && (i == 0 || is_unfinished(whole->str)); i++) {
        g_autofree char *text = source_line(&context->source, (int)MIN((int64_t)line + i, INT_MAX));
        g_string_append_printf(whole, " %s", text ?: "");
    }
    return shortened(context, whole, LONGEST_STATEMENT);
}

/* ---- Macros */

/* With the lines that continue it, as one. */
static const char *definition_phrase(struct diagnosis_context *context, int line)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (bool goes_on = true; goes_on && whole->len <= LONGEST_MACRO; line++) {
        g_autofree char *text = source_line(&context->source, line);
        goes_on = text && g_str_has_suffix(text, "\\");
        if (goes_on)
            text[strlen(text) - 1] = '\0';
        g_string_append_printf(whole, " %s", text ? g_strchomp(text) : "");
    }
    return shortened(context, whole, LONGEST_MACRO);
}

struct citing {
    struct diagnosis_context *context;
    struct token_list tokens; /* of the branches that may be taken */
    int room;
};

/* The line of the word's only definition, unless that is a plain number; else 0. */
static int only_definition(const struct token_list *tokens, const struct token *word)
{
    g_autofree char *name = g_strndup(word->text, word->length);
    int line = 0;
    for (size_t i = 0; word->kind == TOKEN_WORD && i + 3 < tokens->count; i++) {
        if (!tokens->items[i].starts_directive || !token_list_has(tokens, i + 1, "define") ||
            !token_list_has(tokens, i + 2, name))
            continue;

        size_t length = token_list_directive_end(tokens, i) - (i + 3);
        if (line || length == 0 || (length == 1 && tokens->items[i + 3].kind == TOKEN_NUMBER))
            return 0;
        line = tokens->items[i].line;
    }
    return line;
}

static void cite_macro(struct citing *citing, const char *name, int line)
{
    if (citing->room-- <= 0)
        return;

    struct diagnosis_context *context = citing->context;
    const char *definition = definition_phrase(context, line);
    add_evidence(context, "The macro %s is defined at %s: %s", name, line_phrase(context, line),
                 definition);

    /* One that is only a name for another tells nothing by itself. */
    SCOPED(token_list) words = tokenize(definition);
    size_t body = token_list_has(&words, 3, "(") ? token_list_match(&words, 3) + 1 : 3;
    bool passes_on =
        body + 1 == words.count || (token_list_has(&words, body + 1, "(") &&
                                    token_list_match(&words, body + 1) + 1 == words.count);
    int inner = passes_on ? only_definition(&citing->tokens, &words.items[body]) : 0;
    if (inner)
        cite_macro(citing, keep(context, token_list_join(&words, body, body + 1, "")), inner);
}

static void cite_macros(struct diagnosis_context *context, int line)
{
    const struct source_facts *facts = program_facts(context->reader, context->launch.program);
    g_autofree char *options = model_options(context->model, context->launch.program);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(LONGEST_MACRO);
    SCOPED(token_list) tokens = tokens_under_options(api_sources[trace_api(context->trace)],
                                                     context->source.text, options, texts);

    struct citing citing = {context, tokens, MOST_MACROS};
    for (size_t i = 0; facts && i < facts->expansions.count; i++) {
        const struct source_expansion *macro = &facts->expansions.items[i];
        if (macro->line == line && macro->definition_line)
            cite_macro(&citing, macro->name, macro->definition_line);
    }
}

/* ---- Lines */

void cite_line(struct diagnosis_context *context, int line)
{
    g_autofree char *text = source_line(&context->source, line);
    if (!text && !(context_file(context) && line > 0))
        return;

    context->diagnosis.program = context->launch.program;
    context->diagnosis.line = line;
    g_free(context->diagnosis.file);
    context->diagnosis.file = g_strdup(context_file(context));
    if (!text)
        return;

    add_evidence(context, "%s: %s", capitalized(context, line_phrase(context, line)),
                 statement_phrase(context, line));
    cite_macros(context, line);
}

void cite_other_line(struct diagnosis_context *context, const char *label, int line)
{
    add_evidence(context, "%s at %s: %s", label, line_phrase(context, line),
                 statement_phrase(context, line));
    cite_macros(context, line);
}
