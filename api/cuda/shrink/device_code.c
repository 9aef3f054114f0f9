#include "api/cuda/shrink/device_code.h"

#include "api/cuda/shrink/declarations.h"
#include "core/base/definitions.h"
#include "core/base/paths.h"

/* Those that NVRTC has, or is given. */
#define DEVICE_HEADERS                                                                             \
    "^<(cuda_(fp|bf)\\d+\\.h|cooperative_groups.*|mma\\.h|cuda/"                                   \
    ".*|c?(stdint|limits|float|math)\\.h|cmath|cstdint)>$"

static char *text_of(const struct header *file)
{
    return value_text(&(struct value){.kind = VALUE_BYTES, .bytes = file->text}) ?: g_strdup("");
}

/* ---- Includes */

struct inclusion {
    const struct trace *trace;
    uint32_t module;
    GHashTable *included; /* the headers so far */
};

static char *with_includes(struct inclusion *inclusion, const struct header *file);

static char *included_text(struct inclusion *inclusion, const char *operand)
{
    if (g_regex_match_simple(DEVICE_HEADERS, operand, G_REGEX_RAW, 0))
        return g_strconcat("#include ", operand, NULL);

    g_autofree char *path = g_strndup(operand + 1, MAX(strlen(operand), 2) - 2);
    FOR_EACH (header, inclusion->trace->headers) {
        if (header->program == inclusion->module &&
            strcmp(path_last_name(header->path), path_last_name(path)) == 0)
            return with_includes(inclusion, header);
    }
    return g_strdup("");
}

static char *with_includes(struct inclusion *inclusion, const struct header *file)
{
    if (!g_hash_table_add(inclusion->included, (void *)file))
        return g_strdup("");

    g_autofree char *text = text_of(file);
    SCOPED(declarations) declarations = declarations_read(text);
    const struct token_list *tokens = &declarations.tokens;
    struct rewriting rewriting = rewriting_begin(&declarations);
    for (size_t i = 0; i + 2 < tokens->count; i++) {
        size_t end = tokens->items[i].starts_directive ? token_list_directive_end(tokens, i) : 0;
        if (end > i + 2 && token_list_has(tokens, i + 1, "include")) {
            g_autofree char *operand = token_list_join(tokens, i + 2, end, "");
            g_autofree char *included = included_text(inclusion, operand);
            rewriting_replace(&rewriting, i, end, included);
        } else if (end && token_list_has(tokens, i + 2, "once")) {
            rewriting_replace(&rewriting, i, end, "");
        }
    }
    return rewriting_end(&rewriting);
}

/* ---- The host's code */

static void add_words(GHashTable *words, const struct token_list *tokens, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        if (tokens->items[i].kind == TOKEN_WORD)
            g_hash_table_add(words, token_list_join(tokens, i, i + 1, ""));
    }
}

static bool has_word(GHashTable *words, const struct token_list *tokens, size_t index)
{
    g_autofree char *word = token_list_join(tokens, index, index + 1, "");
    return g_hash_table_contains(words, word);
}

/* What marks a function as the device's: the keywords, and macros that stand for them. */
static GHashTable *find_marks(const struct declarations *declarations)
{
    const struct token_list *tokens = &declarations->tokens;
    GHashTable *marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(marks, g_strdup("__device__"));
    g_hash_table_add(marks, g_strdup("__global__"));
    g_hash_table_add(marks, g_strdup("constexpr"));
    for (size_t i = 0; i + 2 < tokens->count; i++) {
        if (tokens->items[i].starts_directive && token_list_has(tokens, i + 1, "define") &&
            declarations_have(declarations, i, token_list_directive_end(tokens, i), "__device__"))
            add_words(marks, tokens, i + 2, i + 3);
    }
    return marks;
}

/* Whether the word is one that a type's or a variable's declaration may bring in. */
static bool may_be_declared(const struct token_list *tokens, size_t index)
{
    return tokens->items[index].kind == TOKEN_WORD && index + 1 < tokens->count &&
           tokens->items[index + 1].length == 1 &&
           strchr("=[;,{}:<", *tokens->items[index + 1].text);
}

static bool is_wanted(const struct declarations *declarations,
                      const struct declaration *declaration, GHashTable *marks,
                      GHashTable *mentioned)
{
    const struct token_list *tokens = &declarations->tokens;
    bool is_enum =
        declarations_have(declarations, declaration->head, declaration->head + 2, "enum");
    for (size_t i = declaration->head; i < (declaration->name ?: declaration->end); i++) {
        if (declaration->name ? has_word(marks, tokens, i)
                              : may_be_declared(tokens, i) && has_word(mentioned, tokens, i))
            return true;
        if (!is_enum && token_list_has(tokens, i, "="))
            break;
        if (!is_enum && (token_list_has(tokens, i, "{") || token_list_has(tokens, i, "[")))
            i = token_list_match(tokens, i);
    }
    return false;
}

static char *without_host_code(const char *text)
{
    SCOPED(declarations) declarations = declarations_read(text);
    const struct token_list *tokens = &declarations.tokens;
    g_autoptr(GHashTable) marks = find_marks(&declarations);
    g_autoptr(GHashTable) mentioned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *is_kept = g_new0(bool, declarations.all.count + 1);

    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = declarations.all.count; i-- > 0;) {
            const struct declaration *declaration = &declarations.all.items[i];
            if (!is_kept[i] && is_wanted(&declarations, declaration, marks, mentioned)) {
                is_kept[i] = has_grown = true;
                add_words(mentioned, tokens, declaration->begin, declaration->end);
            }
        }
    }

    struct rewriting rewriting = rewriting_begin(&declarations);
    for (size_t i = 0; i < declarations.all.count; i++) {
        if (!is_kept[i])
            rewriting_replace(&rewriting, declarations.all.items[i].begin,
                              declarations.all.items[i].end, "");
    }
    return rewriting_end(&rewriting);
}

char *device_code_of(const struct trace *trace, uint32_t module, const char *kernel)
{
    g_autofree char *name = name_in_source(kernel);
    FOR_EACH (file, trace->headers) {
        g_autofree char *text = file->program == module ? text_of(file) : NULL;
        if (!text || g_str_has_suffix(file->path, ".py") || !definition_line(text, name))
            continue;

        g_autoptr(GHashTable) included = g_hash_table_new(NULL, NULL);
        g_autofree char *whole = with_includes(&(struct inclusion){trace, module, included}, file);
        return without_host_code(whole);
    }
    return NULL;
}
