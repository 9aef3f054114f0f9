#include "diagnosis/checker/filled_memory.h"

#include <inttypes.h>

#include "core/base/definitions.h"
#include "core/edit/calls.h"
#include "core/edit/isolate.h"
#include "runner/apis/checker.h"
#include "runner/source_target.h"
#include "source/clang/parser.h"
#include "source/text/reader.h"

static struct source expand(const struct fillable_launch *fillable, bool trusted)
{
    SCOPED(source_target) target = source_target_for(fillable->checker, NULL, trusted);
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(&target, &parser);
    SCOPED(unit) unit = unit_of_program(fillable->model, fillable->unit);
    g_autofree char *text = error || !unit.text ? NULL : parser_expand_marked(parser, &unit);
    return text ? source_from_text(text) : (struct source){0};
}

struct fillable_launch fillable_launch_new(const struct model *model, const struct launch *launch,
                                           const struct device *checker, bool trusted)
{
    struct fillable_launch fillable = {model->trace, model, launch, .checker = checker};
    fillable.unit = model_defining_unit(model, launch->program, launch->name);

    AUTO(source_reader) reader = source_reader_new(model);
    if (kernel_uses(reader, launch->kernel) & (USES_LOCAL_MEMORY | USES_BARRIER))
        fillable.expanded = expand(&fillable, trusted);

    FOR_EACH (call, model->trace->calls) {
        if (call_makes_buffer(*call) && call_upload(*call)->kind != VALUE_POINTER)
            *list_add(&fillable.unwritten) = (*call)->result.object;
    }
    return fillable;
}

void fillable_launch_clear(struct fillable_launch *fillable)
{
    source_clear(&fillable->expanded);
    id_list_clear(&fillable->unwritten);
}

int unfilled_line(const struct fillable_launch *fillable, int line)
{
    const char *path = NULL;
    return fillable->expanded.text ? source_origin(&fillable->expanded, line, &path) : line;
}

/* ---- Local memory, by statements that are put into the kernel's own lines */

struct rewriting {
    const struct fillable_launch *fillable;
    struct token_list tokens;
    GString *text;
    const char *copied; /* up to here */
    uint8_t byte;
};

static void copy_through(struct rewriting *rewriting, size_t token)
{
    const char *end = rewriting->tokens.items[token].text + rewriting->tokens.items[token].length;
    g_string_append_len(rewriting->text, rewriting->copied, end - rewriting->copied);
    rewriting->copied = end;
}

static void add_fill(struct rewriting *rewriting, const char *pointer, const char *size)
{
    api_checkers[rewriting->fillable->checker->api]->append_local_fill(rewriting->text, pointer,
                                                                       size, rewriting->byte);
}

static bool names_local_space(const struct rewriting *rewriting, size_t token)
{
    g_autofree char *word = token_list_join(&rewriting->tokens, token, token + 1, "");
    struct source_type type = {0};
    api_sources[rewriting->fillable->checker->api]->read_type_word(word, &type);
    return type.space == SPACE_LOCAL;
}

static bool opens_bracket(const struct token_list *tokens, size_t index)
{
    return token_list_has(tokens, index, "(") || token_list_has(tokens, index, "[") ||
           token_list_has(tokens, index, "{");
}

/* An argument that has a size and no value is local memory. Its name ends its parameter. */
static void fill_parameters(struct rewriting *rewriting, size_t open)
{
    const struct token_list *tokens = &rewriting->tokens;
    const struct launch *launch = rewriting->fillable->launch;
    size_t close = token_list_match(tokens, open);
    size_t index = 0;
    bool is_local = false;
    size_t name = open;
    for (size_t i = open + 1; i <= close && index < launch->arguments.count; i++) {
        if (opens_bracket(tokens, i)) {
            i = token_list_match(tokens, i);
        } else if (i < close && !token_list_has(tokens, i, ",")) {
            is_local |= names_local_space(rewriting, i);
            name = i;
        } else {
            g_autofree char *pointer = token_list_join(tokens, name, name + 1, "");
            g_autofree char *size =
                g_strdup_printf("%" PRIu64, launch->arguments.items[index++].size);
            if (is_local)
                add_fill(rewriting, pointer, size);
            is_local = false;
        }
    }
}

/* For the statement from `first`, if it declares local variables. It gives the statement's end. */
static size_t fill_declaration(struct rewriting *rewriting, size_t first, size_t end)
{
    const struct token_list *tokens = &rewriting->tokens;
    SCOPED(string_list) names = {0};
    bool is_local = false;
    bool is_variable = true; /* and no pointer to local memory */
    size_t i = first;
    for (; i < end && !token_list_has(tokens, i, ";"); i++) {
        is_local |= names_local_space(rewriting, i);
        is_variable &= !token_list_has(tokens, i, "*") && !token_list_has(tokens, i, "=");
        bool ends_name = token_list_has(tokens, i + 1, "[") || token_list_has(tokens, i + 1, ",") ||
                         token_list_has(tokens, i + 1, ";");
        if (tokens->items[i].kind == TOKEN_WORD && ends_name)
            *list_add(&names) = token_list_join(tokens, i, i + 1, "");

        if (token_list_has(tokens, i, "{"))
            return token_list_match(tokens, i);
        if (opens_bracket(tokens, i))
            i = token_list_match(tokens, i);
    }
    if (!is_local || !is_variable || i >= end)
        return i;

    copy_through(rewriting, i);
    FOR_EACH (name, names) {
        g_autofree char *pointer = g_strconcat("&", *name, NULL);
        g_autofree char *size = g_strconcat("sizeof ", *name, NULL);
        add_fill(rewriting, pointer, size);
    }
    return i;
}

static void fill_local_memory(struct trace *trace, const struct fillable_launch *fillable,
                              uint8_t byte)
{
    const char *source = fillable->expanded.text;
    g_autoptr(GString) text = g_string_new(NULL);
    struct rewriting rewriting = {fillable, tokenize(source), text, source, byte};
    struct definition_tokens kernel;
    if (definition_find(&rewriting.tokens, fillable->launch->name, &kernel)) {
        size_t end = token_list_match(&rewriting.tokens, kernel.body);
        copy_through(&rewriting, kernel.body);
        fill_parameters(&rewriting, kernel.name + 1);
        for (size_t i = kernel.body + 1; i < end; i++)
            i = fill_declaration(&rewriting, i, end);
    }

    g_string_append(text, rewriting.copied);
    program_set_source(trace, fillable->unit, text->str);
    token_list_clear(&rewriting.tokens);
}

struct trace *trace_with_filled_memory(const struct fillable_launch *fillable, uint8_t buffer_byte,
                                       uint8_t local_byte)
{
    struct trace *trace = trace_copy(fillable->trace);
    FOR_EACH (buffer, fillable->unwritten) {
        size_t size = MIN(model_object(fillable->model, *buffer)->size, G_MAXINT);
        g_autoptr(GBytes) bytes =
            g_bytes_new_take(memset(g_malloc(size + 1), buffer_byte, size), size);
        trace_set_first_contents(trace, &(struct contents){*buffer, bytes});
    }

    if (fillable->expanded.text)
        fill_local_memory(trace, fillable, local_byte);
    return trace;
}
