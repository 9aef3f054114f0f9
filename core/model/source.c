#include "core/model/source.h"

#include "core/base/digest.h"
#include "core/base/paths.h"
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
    GHashTable *guarded; /* from the path of one that has effect only once, to its last branch */
    GArray *branches;    /* the numbers of the conditional ones that are open, after a 0 */
    unsigned branch_count;
    GString *text;
    int line; /* the one being written */
    struct source *source;
    GPtrArray *excerpts; /* of the program's own text */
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

/* Whether it was copied where the compiler has been if it gets here. Then it has no effect now. */
static bool is_spent(const struct flattening *flat, const char *path)
{
    void *branch = NULL;
    bool is_known = g_hash_table_lookup_extended(flat->guarded, path, NULL, &branch);
    for (unsigned i = 0; is_known && i < flat->branches->len; i++) {
        if (g_array_index(flat->branches, unsigned, i) == GPOINTER_TO_UINT(branch))
            return true;
    }
    return false;
}

static void note_guard(struct flattening *flat, const char *path)
{
    unsigned branch = g_array_index(flat->branches, unsigned, flat->branches->len - 1);
    g_hash_table_insert(flat->guarded, (void *)path, GUINT_TO_POINTER(branch));
}

static void copy_header(struct flattening *flat, const struct header *header)
{
    /* One that is open already can only be guarded, or it would never have compiled. */
    if (is_spent(flat, header->path) || !g_hash_table_add(flat->open, header->path))
        return;

    const struct value contents = {.kind = VALUE_BYTES, .bytes = header->text};
    g_autofree char *text = value_text(&contents);
    copy_file(flat, header->path, g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text);
    append_string(flat, "\n");
    g_hash_table_remove(flat->open, header->path);
}

/* ---- One file */

struct file {
    char *name;      /* as the last #line gave it; at first the path */
    int64_t shift;   /* that this #line adds to the file's own line numbers */
    int unused;      /* how deep it is in an `#if 0` */
    int depth;       /* and in any conditional */
    bool has_guard;  /* of its own */
    bool is_guarded; /* by us */
    bool is_renamed; /* by a #line */

    /* Of the program's own text. */
    int line; /* the one being copied */
    unsigned next_excerpt;
    const struct excerpt *excerpt; /* that holds that line, or NULL */
};

static void file_clear(struct file *file)
{
    g_free(file->name);
}

enum conditional {
    NO_CONDITIONAL,
    OPENS,
    TURNS,
    CLOSES,
};

static enum conditional conditional_at(const struct token_list *tokens, size_t start)
{
    size_t word = start + 1;
    if (token_list_has(tokens, word, "if") || token_list_has(tokens, word, "ifdef") ||
        token_list_has(tokens, word, "ifndef"))
        return OPENS;
    if (token_list_has(tokens, word, "else") || token_list_has(tokens, word, "elif"))
        return TURNS;
    return token_list_has(tokens, word, "endif") ? CLOSES : NO_CONDITIONAL;
}

static void follow_conditional(struct file *file, const struct token_list *tokens, size_t start)
{
    size_t word = start + 1;
    enum conditional kind = conditional_at(tokens, start);
    if (!file->unused)
        file->unused = token_list_has(tokens, word, "if") &&
                       token_list_has(tokens, word + 1, "0") &&
                       token_list_directive_end(tokens, start) == word + 2;
    else if (kind == OPENS)
        file->unused++;
    else if (kind == CLOSES || (kind == TURNS && file->unused == 1))
        file->unused--;
}

/* Whether all of it lies in one `#ifndef NAME` that goes on with `#define NAME`. */
static bool has_guard(const struct token_list *tokens)
{
    if (tokens->count < 6 || !tokens->items[0].starts_directive ||
        !token_list_has(tokens, 1, "ifndef") || !token_list_has(tokens, 4, "define"))
        return false;

    g_autofree char *name = token_list_join(tokens, 2, 3, "");
    int depth = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        enum conditional kind =
            tokens->items[i].starts_directive ? conditional_at(tokens, i) : NO_CONDITIONAL;
        depth += (kind == OPENS) - (kind == CLOSES);
        if (depth == 0 || (depth == 1 && kind == TURNS))
            return kind == CLOSES && token_list_has(tokens, 5, name) &&
                   token_list_directive_end(tokens, i) == tokens->count;
    }
    return false;
}

/* A guard's own branch does not count: what is in it has been seen, whether it is taken or not. */
static void follow_branches(struct flattening *flat, struct file *file, enum conditional kind)
{
    bool is_guard = file->has_guard && file->depth == (kind == CLOSES);
    if ((kind == TURNS || kind == CLOSES) && file->depth > 0 && !is_guard)
        g_array_set_size(flat->branches, flat->branches->len - 1);
    if ((kind == OPENS || (kind == TURNS && file->depth > 0)) && !is_guard) {
        unsigned branch = ++flat->branch_count;
        g_array_append_val(flat->branches, branch);
    }
    file->depth += (kind == OPENS) - (kind == CLOSES && file->depth > 0);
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
        file->is_renamed = true;
    }
    return true;
}

/* A name that a #line gave is the user's own word, and goes before one that was searched for. */
static void follow_excerpts(struct flattening *flat, struct file *file)
{
    const struct excerpt *holder = NULL;
    for (; file->next_excerpt < flat->excerpts->len; file->next_excerpt++) {
        const struct excerpt *next = flat->excerpts->pdata[file->next_excerpt];
        if (file->line < (int64_t)next->first_line + next->count) {
            holder = file->line >= next->first_line ? next : NULL;
            break;
        }
    }
    if (holder == file->excerpt || file->is_renamed)
        return;

    file->excerpt = holder;
    file->shift =
        holder ? (int64_t)CLAMP(holder->line, 1, LARGEST_LINE) - MAX(holder->first_line, 1) : 0;
    g_free(file->name);
    file->name = holder ? g_strdup(holder->path) : NULL;
    begin_span(flat, file->name, (int)(file->line + file->shift));
}

static void copy_lines(struct flattening *flat, const char *path, struct file *file,
                       const char *text, size_t length)
{
    const char *end = text + length;
    for (const char *last; !path && (last = memchr(text, '\n', end - text)); text = last + 1) {
        append(flat, text, last + 1 - text);
        file->line++;
        follow_excerpts(flat, file);
    }
    append(flat, text, end - text);
}

static void copy_file(struct flattening *flat, const char *path, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    SCOPED(file) file = {
        .name = g_strdup(path), .line = 1, .has_guard = path && has_guard(&tokens)};
    if (file.has_guard)
        note_guard(flat, path);
    begin_span(flat, path, 1);
    if (!path)
        follow_excerpts(flat, &file);

    for (size_t i = 0; i < tokens.count; i++) {
        if (!tokens.items[i].starts_directive)
            continue;

        follow_conditional(&file, &tokens, i);
        follow_branches(flat, &file, conditional_at(&tokens, i));
        const struct header *header = included_header(flat, path, &tokens, i);
        bool is_once = path && !file.is_guarded && token_list_has(&tokens, i + 1, "pragma") &&
                       token_list_has(&tokens, i + 2, "once");
        copy_lines(flat, path, &file, text, tokens.items[i].text - text);
        text = tokens.items[i].text;
        if (!header && !is_once && !follow_line(&file, &tokens, i))
            continue;

        if (header)
            copy_header(flat, header);
        if (is_once)
            open_guard(flat, path);
        if (is_once && file.depth == 0)
            note_guard(flat, path);
        file.is_guarded |= is_once;

        const struct token *last = &tokens.items[token_list_directive_end(&tokens, i) - 1];
        text = last->text + last->length;
        file.line = last->line;
        begin_span(flat, file.name, (int)(last->line + file.shift));
    }

    copy_lines(flat, path, &file, text, strlen(text));
    if (file.is_guarded)
        append_string(flat, "\n#endif");
}

/* ---- A program */

static struct source flatten(const char *text, GHashTable *headers, GPtrArray *excerpts)
{
    struct source source = {0};
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) guarded = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) branches = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(unsigned)), 1);
    struct flattening flat = {headers, open,    guarded, branches, 0, g_string_new(NULL),
                              1,       &source, excerpts};
    copy_file(&flat, NULL, text);
    source.text = g_string_free(flat.text, FALSE);
    return source;
}

struct source source_from_text(const char *text)
{
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) excerpts = g_ptr_array_new();
    return flatten(text, headers, excerpts);
}

char *source_join_strings(const struct value *strings)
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

bool call_takes_source(const struct call *call)
{
    return api_find_meaning(call->id, MEANS_SOURCES) != API_NONE &&
           (call_value(call, MEANS_SOURCES)->kind != VALUE_NULL ||
            api_find_meaning(call->id, MEANS_BINARY) == API_NONE);
}

struct source program_source(const struct trace *trace, uint32_t program)
{
    const struct call *maker = find_source_maker(trace, program);
    if (!maker || !call_takes_source(maker))
        return (struct source){0};

    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (header, trace->headers) {
        if (header->program == program)
            g_hash_table_replace(headers, include_key(header->includer, header->operand), header);
    }

    g_autoptr(GPtrArray) excerpts = g_ptr_array_new();
    FOR_EACH (excerpt, trace->excerpts) {
        if (excerpt->program == program)
            g_ptr_array_add(excerpts, excerpt);
    }

    g_autofree char *text = source_join_strings(call_value(maker, MEANS_SOURCES));
    return flatten(text, headers, excerpts);
}

struct source source_of_place(const struct trace *trace, uint32_t program, const char *file)
{
    if (!file)
        return program_source(trace, program);

    struct source source = {0};
    *list_add(&source.spans) = (struct source_span){1, g_strdup(file), 1};
    FOR_EACH (header, trace->headers) {
        if (header->program == program && !source.text &&
            strcmp(path_last_name(header->path), path_last_name(file)) == 0)
            source.text = value_text(&(struct value){.kind = VALUE_BYTES, .bytes = header->text});
    }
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
