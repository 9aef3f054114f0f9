#include "minimizer/oracle/loops.h"

#include "core/model/program.h"
#include "minimizer/oracle/loop_key.h"

enum {
    MOST_TURNS = 2000,
    MOST_LOOPS = 256, /* of one source */
};

struct loop {
    char *key;
    int line;
    size_t function; /* the brace that opens its function's body */
    struct token_run body;
};

struct source_loops {
    struct source source;
    struct token_list tokens;
    LIST_OF(struct loop) loops;
};

static void source_loops_clear(struct source_loops *found)
{
    FOR_EACH (loop, found->loops)
        g_free(loop->key);
    g_free(found->loops.items);
    token_list_clear(&found->tokens);
    source_clear(&found->source);
}

static struct source_loops find_loops(const struct trace *trace, uint32_t program)
{
    struct source_loops found = {.source = program_source(trace, program)};
    found.tokens = tokenize_code(found.source.text ?: "");
    const struct token_list *tokens = &found.tokens;

    g_autofree bool *ends_do = g_new0(bool, tokens->count + 1);
    struct token_run function = {0};
    for (size_t i = 0; i < tokens->count && found.loops.count < MOST_LOOPS; i++) {
        if (i >= function.end && token_list_has(tokens, i, "{"))
            function = statement_at(tokens, i).whole;

        bool is_do = token_list_has(tokens, i, "do");
        bool is_loop = is_do || token_list_has(tokens, i, "for") ||
                       (token_list_has(tokens, i, "while") && !ends_do[i]);
        struct statement loop = is_loop ? statement_at(tokens, i) : (struct statement){0};
        if (i >= function.end || loop.body.begin == loop.body.end)
            continue;

        ends_do[loop.body.end] |= is_do;
        *list_add(&found.loops) = (struct loop){loop_key(found.source.text, tokens, &loop),
                                                tokens->items[i].line, function.begin, loop.body};
    }
    return found;
}

struct string_list trace_loop_keys(const struct trace *trace)
{
    struct string_list keys = {0};
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source_loops) found = find_loops(trace, *program);
        FOR_EACH (loop, found.loops) {
            if (!string_list_has(&keys, loop->key))
                string_list_add(&keys, "%s", loop->key);
        }
    }
    return keys;
}

int trace_loop_line(const struct trace *trace, const char *key)
{
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source_loops) found = find_loops(trace, *program);
        FOR_EACH (loop, found.loops) {
            if (strcmp(loop->key, key) == 0)
                return loop->line;
        }
    }
    return 0;
}

/* The counter is declared at the function's start, as a pragma may need the loop right after it. */
static void add_limit_after(GString *text, size_t token, const struct loop *loop, size_t number)
{
    if (token == loop->function)
        g_string_append_printf(text, " int crashtool_turns%zu = 0;", number);
    if (token + 1 == loop->body.begin)
        g_string_append_printf(text, " { if (++crashtool_turns%zu %% %d == 0) break;", number,
                               MOST_TURNS);
    if (token + 1 == loop->body.end)
        g_string_append(text, " }");
}

static char *text_with_limits(const struct source_loops *found, const struct string_list *keys)
{
    g_autofree bool *is_limited = g_new0(bool, found->loops.count + 1);
    for (size_t i = 0; i < found->loops.count; i++)
        is_limited[i] = string_list_has(keys, found->loops.items[i].key);

    GString *text = g_string_new(NULL);
    const char *rest = found->source.text;
    for (size_t token = 0; token < found->tokens.count; token++) {
        const char *end = found->tokens.items[token].text + found->tokens.items[token].length;
        g_string_append_len(text, rest, end - rest);
        rest = end;
        for (size_t i = 0; i < found->loops.count; i++) {
            if (is_limited[i])
                add_limit_after(text, token, &found->loops.items[i], i);
        }
    }
    return g_string_free(g_string_append(text, rest), FALSE);
}

struct trace *trace_with_loops_cut_short(const struct trace *trace, const struct string_list *keys)
{
    struct trace *limited = trace_copy(trace);
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source_loops) found = find_loops(trace, *program);
        g_autofree char *text = found.loops.count > 0 ? text_with_limits(&found, keys) : NULL;
        if (text)
            program_set_source(limited, *program, text);
    }
    return limited;
}
