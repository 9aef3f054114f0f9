#include "core/model/source.h"

#include "core/base/digest.h"
#include "core/base/tokens.h"

/* Headers that include each other many times over must not fill the memory. */
enum {
    LARGEST_SOURCE = 64 << 20,
    DEEPEST_INCLUDE = 200,
    GUARD_DIGITS = 8,
    LARGEST_LINE = 1 << 30,
};

struct flattening {
    GHashTable *headers; /* by include_key() */
    GHashTable *open;    /* the paths of the headers being copied */
    GString *text;
    int line; /* the one being written */
    struct source *source;
};

static char *include_key(const char *includer, const char *operand)
{
    SCOPED(token_list) tokens = tokenize(operand);
    g_autofree char *bare = token_list_join(&tokens, 0, tokens.count, "");
    return g_strconcat(includer ? includer : "", "\n", bare, NULL);
}

static void append(struct flattening *flat, const char *text, size_t length)
{
    g_string_append_len(flat->text, text, (gssize)length);
    for (size_t i = 0; i < length; i++)
        flat->line += text[i] == '\n';
}

static void append_string(struct flattening *flat, const char *text)
{
    append(flat, text, strlen(text));
}

static void begin_span(struct flattening *flat, const char *path, int line)
{
    *list_add(&flat->source->spans) = (struct source_span){flat->line, g_strdup(path), line};
}

static const struct header *included_header(const struct flattening *flat, const char *path,
                                            const struct token_list *tokens, size_t start)
{
    if (!token_list_has(tokens, start + 1, "include") || flat->text->len > LARGEST_SOURCE ||
        g_hash_table_size(flat->open) > DEEPEST_INCLUDE)
        return NULL;

    size_t end = token_list_directive_end(tokens, start);
    g_autofree char *operand = token_list_join(tokens, start + 2, end, "");
    g_autofree char *key = include_key(path, operand);
    return g_hash_table_lookup(flat->headers, key);
}

/* `#pragma once` means nothing in one text, so it becomes an include guard. */
static void open_guard(struct flattening *flat, const char *path)
{
    g_autofree char *id = id_from_text(path);
    g_autofree char *guard =
        g_strdup_printf("#ifndef ONCE_%.*s\n#define ONCE_%.*s", GUARD_DIGITS, id, GUARD_DIGITS, id);
    append_string(flat, guard);
}

static void copy_file(struct flattening *flat, const char *path, const char *text);

static void copy_header(struct flattening *flat, const struct header *header)
{
    /* One that is open already can only be guarded, or it would never have compiled. */
    if (!g_hash_table_add(flat->open, header->path))
        return;

    const struct value contents = {.kind = VALUE_BYTES, .bytes = header->text};
    g_autofree char *text = value_text(&contents);
    copy_file(flat, header->path, g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text);
    append_string(flat, "\n");
    g_hash_table_remove(flat->open, header->path);
}

/* ---- One file */

struct file {
    char *name;    /* as the last #line gave it; at first the path */
    int64_t shift; /* that this #line adds to the file's own line numbers */
    int unused;    /* how deep it is in an `#if 0` */
    bool is_guarded;
};

static void file_clear(struct file *file)
{
    g_free(file->name);
}

static void follow_conditional(struct file *file, const struct token_list *tokens, size_t start)
{
    size_t word = start + 1;
    bool is_if = token_list_has(tokens, word, "if");
    bool opens =
        is_if || token_list_has(tokens, word, "ifdef") || token_list_has(tokens, word, "ifndef");
    bool turns = token_list_has(tokens, word, "else") || token_list_has(tokens, word, "elif");

    if (!file->unused)
        file->unused = is_if && token_list_has(tokens, word + 1, "0") &&
                       token_list_directive_end(tokens, start) == word + 2;
    else if (opens)
        file->unused++;
    else if (token_list_has(tokens, word, "endif") || (turns && file->unused == 1))
        file->unused--;
}

/* Takes in `#line 9 "a.cl"`, or a preprocessor's `# 9 "a.cl"`. False for any other directive. */
static bool follow_line(struct file *file, const struct token_list *tokens, size_t start)
{
    const struct token *last = &tokens->items[token_list_directive_end(tokens, start) - 1];
    bool has_word = token_list_has(tokens, start + 1, "line");
    const struct token *number = &tokens->items[start + 1 + has_word];
    if (file->unused || number > last || (!has_word && number->kind != TOKEN_NUMBER) ||
        g_str_has_prefix(last->text + last->length, LINE_KEPT))
        return false;

    /* A macro, which is __LINE__ as a rule, leaves the numbers as they are. */
    if (number->kind == TOKEN_NUMBER)
        file->shift =
            (int64_t)MIN(g_ascii_strtoull(number->text, NULL, 10), LARGEST_LINE) - (last->line + 1);

    const struct token *name = number + 1;
    if (name <= last && name->text[0] == '"' && name->length > 2) {
        g_free(file->name);
        file->name = g_strndup(name->text + 1, name->length - 2);
    }
    return true;
}

static void copy_file(struct flattening *flat, const char *path, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    SCOPED(file) file = {.name = g_strdup(path)};
    begin_span(flat, path, 1);

    for (size_t i = 0; i < tokens.count; i++) {
        if (!tokens.items[i].starts_directive)
            continue;

        follow_conditional(&file, &tokens, i);
        const struct header *header = included_header(flat, path, &tokens, i);
        bool is_once = path && !file.is_guarded && token_list_has(&tokens, i + 1, "pragma") &&
                       token_list_has(&tokens, i + 2, "once");
        if (!header && !is_once && !follow_line(&file, &tokens, i))
            continue;

        append(flat, text, tokens.items[i].text - text);
        if (header)
            copy_header(flat, header);
        if (is_once)
            open_guard(flat, path);
        file.is_guarded |= is_once;

        const struct token *last = &tokens.items[token_list_directive_end(&tokens, i) - 1];
        text = last->text + last->length;
        begin_span(flat, file.name, (int)(last->line + file.shift));
    }

    append_string(flat, text);
    if (file.is_guarded)
        append_string(flat, "\n#endif");
}

/* ---- A program */

static struct source flatten(const char *text, GHashTable *headers)
{
    struct source source = {0};
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    struct flattening flat = {headers, open, g_string_new(NULL), 1, &source};
    copy_file(&flat, NULL, text);
    source.text = g_string_free(flat.text, FALSE);
    return source;
}

struct source source_from_text(const char *text)
{
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    return flatten(text, headers);
}

static char *join_strings(const struct value *strings)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (string, strings->list) {
        g_autofree char *piece = value_text(string);
        if (piece && text->len <= LARGEST_SOURCE)
            g_string_append(text, piece);
    }
    return g_string_free(text, FALSE);
}

static const struct call *find_source_maker(const struct trace *trace, uint32_t program)
{
    FOR_EACH (call, trace->calls) {
        if (program && (*call)->result.object == program &&
            api_find_meaning((*call)->id, MEANS_SOURCES) != API_NONE)
            return *call;
    }
    return NULL;
}

struct source program_source(const struct trace *trace, uint32_t program)
{
    const struct call *maker = find_source_maker(trace, program);
    if (!maker)
        return (struct source){0};

    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (header, trace->headers) {
        if (header->program == program)
            g_hash_table_replace(headers, include_key(header->includer, header->operand), header);
    }

    g_autofree char *text = join_strings(call_value(maker, MEANS_SOURCES));
    return flatten(text, headers);
}

void source_clear(struct source *source)
{
    FOR_EACH (span, source->spans)
        g_free(span->path);
    g_free(source->spans.items);
    g_free(source->text);
    *source = (struct source){0};
}
