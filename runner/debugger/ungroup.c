#include "runner/debugger/ungroup.h"

#include "api/opencl/table/calls.h"
#include "core/base/tokens.h"
#include "core/model/launch.h"
#include "core/model/program.h"

#define GROUP_WORDS                                                                                \
    "^(__)?local$|barrier|work_group|sub_group|^get_(enqueued_)?local_|^get_(group_id|num_groups)" \
    "$"

/* A top-level definition or a directive, as a range of tokens. */
struct definition {
    size_t start;
    size_t end;
};

static struct definition definition_at(const struct token_list *tokens, size_t start)
{
    size_t end = start + 1;
    if (tokens->items[start].in_directive) {
        while (end < tokens->count && tokens->items[end].in_directive &&
               !(token_is(&tokens->items[end], "#") &&
                 tokens->items[end].line > tokens->items[end - 1].line))
            end++;
        return (struct definition){start, end};
    }

    for (end = start; end < tokens->count && !token_is(&tokens->items[end], ";"); end++) {
        if (token_is(&tokens->items[end], "{")) {
            end = token_list_match(tokens, end);
            break;
        }
    }
    return (struct definition){start, MIN(end + 1, tokens->count)};
}

/* The macro's or the function's name, or NULL. */
static char *name_of(const struct token_list *tokens, struct definition definition)
{
    for (size_t i = definition.start; i + 1 < definition.end; i++) {
        const struct token *token = &tokens->items[i];
        if (token->in_directive && token_is(token, "define"))
            return g_strndup(token[1].text, token[1].length);
        if (token_is(token, "__attribute__"))
            i = token_list_match(tokens, i + 1);
        else if (token->kind == TOKEN_WORD && token_is(token + 1, "("))
            return g_strndup(token->text, token->length);
    }
    return NULL;
}

static bool mentions_group(const struct token_list *tokens, struct definition definition,
                           const GRegex *builtin, GHashTable *users)
{
    for (size_t i = definition.start; i < definition.end; i++) {
        g_autofree char *word = g_strndup(tokens->items[i].text, tokens->items[i].length);
        if (tokens->items[i].kind == TOKEN_WORD &&
            (g_hash_table_contains(users, word) || g_regex_match(builtin, word, 0, NULL)))
            return true;
    }
    return false;
}

bool kernel_uses_group(const char *source, const char *name)
{
    enum {
        MOST_ROUNDS = 16
    };
    SCOPED(token_list) tokens = tokenize(source);
    g_autoptr(GRegex) builtin = g_regex_new(GROUP_WORDS, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    bool is_defined = false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        size_t known = g_hash_table_size(users);
        for (struct definition at = {0}; at.end < tokens.count;) {
            at = definition_at(&tokens, at.end);
            g_autofree char *defined = name_of(&tokens, at);
            is_defined |= g_strcmp0(defined, name) == 0;
            if (defined && mentions_group(&tokens, at, builtin, users))
                g_hash_table_add(users, g_steal_pointer(&defined));
        }
        if (g_hash_table_size(users) == known)
            return !is_defined || g_hash_table_contains(users, name);
    }
    return true;
}

static bool launch_uses_group(const struct trace *trace, const struct call *call)
{
    SCOPED(launch) launch = {0};
    if (!launch_describe(trace, call, &launch))
        return true;

    /* Another unit of a linked program may hold what it calls. */
    SCOPED(source) source = program_source(trace, launch.program);
    return !source.text || launch.program != kernel_program(trace, launch.kernel) ||
           kernel_uses_group(source.text, launch.name);
}

struct trace *trace_ungroup(const struct trace *trace)
{
    static const uint64_t ones[MAX_DIMENSIONS] = {1, 1, 1};
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    struct trace *copy = trace_copy(trace);

    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call->id != CALL_clEnqueueNDRangeKernel || call->status != 0)
            continue;

        void *kernel = GUINT_TO_POINTER(call->arguments[clEnqueueNDRangeKernel_kernel].object);
        if (!g_hash_table_contains(answers, kernel))
            g_hash_table_insert(answers, kernel, GINT_TO_POINTER(launch_uses_group(trace, call)));

        size_t dimensions = MIN(call_value(call, MEANS_DIMENSIONS)->number, MAX_DIMENSIONS);
        if (!g_hash_table_lookup(answers, kernel))
            value_replace(&trace_edit_call(copy, i)->arguments[clEnqueueNDRangeKernel_local],
                          value_sizes(ones, dimensions));
    }
    return copy;
}
