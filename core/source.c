/* The source half of program.h: one text from a program's strings and headers. */
#include "core/program.h"

#include "core/digest.h"
#include "core/tokens.h"

/* Headers that include each other many times over must not fill the memory. */
enum {
    LARGEST_SOURCE = 64 << 20,
    DEEPEST_INCLUDE = 200,
    GUARD_DIGITS = 8,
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

static void copy_file(struct flattening *flat, const char *path, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    bool is_guarded = false;
    begin_span(flat, path, 1);

    for (size_t i = 0; i < tokens.count; i++) {
        if (!tokens.items[i].starts_directive)
            continue;

        const struct header *header = included_header(flat, path, &tokens, i);
        bool is_once = path && !is_guarded && token_list_has(&tokens, i + 1, "pragma") &&
                       token_list_has(&tokens, i + 2, "once");
        if (!header && !is_once)
            continue;

        append(flat, text, tokens.items[i].text - text);
        if (header)
            copy_header(flat, header);
        else
            open_guard(flat, path);
        is_guarded = is_guarded || is_once;

        const struct token *last = &tokens.items[token_list_directive_end(&tokens, i) - 1];
        text = last->text + last->length;
        begin_span(flat, path, last->line);
    }

    append_string(flat, text);
    if (is_guarded)
        append_string(flat, "\n#endif");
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

struct source program_source(const struct trace *trace, uint32_t program)
{
    struct source source = {0};
    const struct call *maker = trace_maker(trace, program);
    if (!maker || maker->id != CALL_clCreateProgramWithSource)
        return source;

    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (header, trace->headers) {
        if (header->program == program)
            g_hash_table_replace(headers, include_key(header->includer, header->operand), header);
    }

    g_autofree char *text = join_strings(&maker->arguments[clCreateProgramWithSource_sources]);
    struct flattening flat = {headers, open, g_string_new(NULL), 1, &source};
    copy_file(&flat, NULL, text);
    source.text = g_string_free(flat.text, FALSE);
    return source;
}

void source_clear(struct source *source)
{
    FOR_EACH (span, source->spans)
        g_free(span->path);
    g_free(source->spans.items);
    g_free(source->text);
    *source = (struct source){0};
}

int source_origin(const struct source *source, int line, const char **path)
{
    int origin = line;
    *path = NULL;
    FOR_EACH (span, source->spans) {
        if (span->first_line <= line) {
            origin = span->line + (line - span->first_line);
            *path = span->path;
        }
    }
    return origin;
}

char *source_line(const struct source *source, int line)
{
    const char *start = line > 0 ? source->text : NULL;
    for (; start && line > 1; line--) {
        start = strchr(start, '\n');
        start = start ? start + 1 : NULL;
    }
    return start ? g_strstrip(g_strndup(start, strcspn(start, "\n"))) : NULL;
}
