#include "source/text/reader.h"

#include "core/base/digest.h"
#include "core/base/tokens.h"
#include "source/text/token_facts.h"

struct known_source {
    const struct api_source *language;
    struct source_facts facts;
    char *text; /* kept where the facts come from tokens */
};

struct known_kernel {
    uint32_t unit;
    const struct known_source *source;
    const struct source_function *function;
};

struct source_reader {
    const struct model *model;
    facts_compiler *compile;
    void *context;
    GHashTable *sources;  /* by their options and the digest of their text */
    GHashTable *programs; /* from an id to one of those, or to NULL */
    GHashTable *kernels;  /* by id */
};

static void known_source_free(void *pointer)
{
    struct known_source *source = pointer;
    source_facts_clear(&source->facts);
    g_free(source->text);
    g_free(source);
}

struct source_reader *source_reader_new(const struct model *model)
{
    struct source_reader *reader = g_new(struct source_reader, 1);
    *reader = (struct source_reader){
        .model = model,
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_source_free),
        .programs = g_hash_table_new(NULL, NULL),
        .kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    return reader;
}

void source_reader_free(struct source_reader *reader)
{
    g_hash_table_unref(reader->kernels);
    g_hash_table_unref(reader->programs);
    g_hash_table_unref(reader->sources);
    g_free(reader);
}

void source_reader_set_compiler(struct source_reader *reader, facts_compiler *compile,
                                void *context)
{
    reader->compile = compile;
    reader->context = context;
}

/* ---- Programs */

/* A compiler words a type in its own way, and the user knows it as it was written. */
static void take_written_types(struct source_function *function, struct source_function *written)
{
    if (function->line != written->line || function->parameters.count != written->parameters.count)
        return;

    for (size_t i = 0; i < function->parameters.count; i++) {
        struct source_parameter *to = &function->parameters.items[i];
        struct source_parameter *from = &written->parameters.items[i];
        if (strcmp(to->name, from->name) == 0) {
            g_free(to->type.written);
            to->type.written = g_strdup(from->type.written);
        }
        if (to->type.kind == TYPE_RECORD && to->type.size == from->type.size &&
            !to->type.members.count)
            to->type.members = TAKE(from->type.members);
    }
}

/* Both lists are in the order of their lines. */
static void take_written(struct source_facts *facts, const struct source_facts *written)
{
    size_t next = 0;
    FOR_EACH (function, facts->functions) {
        for (; next < written->functions.count; next++) {
            struct source_function *other = &written->functions.items[next];
            if (other->line > function->line)
                break;
            if (other->line == function->line && strcmp(other->name, function->name) == 0) {
                take_written_types(function, other);
                break;
            }
        }
    }
}

static struct known_source *read_source(const struct source_reader *reader, uint32_t program,
                                        const char *text, const char *options)
{
    struct known_source *source = g_new0(struct known_source, 1);
    source->language = api_sources[call_api(model_object(reader->model, program)->maker)->api];

    SCOPED(source_facts) written = facts_from_tokens(source->language, text, options);
    if (reader->compile &&
        reader->compile(reader->context, reader->model, program, &source->facts)) {
        take_written(&source->facts, &written);
    } else {
        source->facts = TAKE(written);
        source->text = g_strdup(text);
    }
    return source;
}

static struct known_source *find_module(struct source_reader *reader, uint32_t program)
{
    const struct value *module = model_made_with(reader->model, program, MEANS_BINARY);
    struct known_source known = {.language = api_sources[trace_api(reader->model->trace)]};
    if (module->kind != VALUE_BYTES || !known.language->read_module ||
        !known.language->read_module(module->bytes, &known.facts))
        return NULL;

    struct known_source *source = g_memdup2(&known, sizeof known);
    g_hash_table_insert(reader->sources, g_strdup_printf("module %u", program), source);
    return source;
}

static struct known_source *find_source(struct source_reader *reader, uint32_t program)
{
    SCOPED(source) source = program_source(reader->model->trace, program);
    if (!source.text)
        return find_module(reader, program);

    g_autofree char *options = model_options(reader->model, program);
    struct digest digest = digest_of(source.text, strlen(source.text));
    g_autofree char *key = g_strconcat(digest.hex, options, NULL);
    if (!g_hash_table_contains(reader->sources, key))
        g_hash_table_insert(reader->sources, g_strdup(key),
                            read_source(reader, program, source.text, options));
    return g_hash_table_lookup(reader->sources, key);
}

static const struct known_source *source_of(struct source_reader *reader, uint32_t program)
{
    void *key = GUINT_TO_POINTER(program);
    if (!g_hash_table_contains(reader->programs, key))
        g_hash_table_insert(reader->programs, key, find_source(reader, program));
    return g_hash_table_lookup(reader->programs, key);
}

const struct source_facts *program_facts(struct source_reader *reader, uint32_t program)
{
    const struct known_source *source = source_of(reader, program);
    return source ? &source->facts : NULL;
}

/* ---- Kernels */

static struct known_kernel find_kernel(struct source_reader *reader, uint32_t kernel)
{
    const struct object *object = trace_object(reader->model->trace, kernel);
    uint32_t program = model_object(reader->model, kernel)->parent;

    SCOPED(program_list) units = model_units(reader->model, program);
    for (size_t i = 0; object && i < units.count; i++) {
        const struct source_function *function =
            facts_function(program_facts(reader, units.items[i]), object->name);
        if (function)
            return (struct known_kernel){units.items[i], source_of(reader, units.items[i]),
                                         function};
    }
    return (struct known_kernel){.unit = program};
}

static const struct known_kernel *kernel_of(struct source_reader *reader, uint32_t kernel)
{
    struct known_kernel *known = g_hash_table_lookup(reader->kernels, GUINT_TO_POINTER(kernel));
    if (!known) {
        known = g_new(struct known_kernel, 1);
        *known = find_kernel(reader, kernel);
        g_hash_table_insert(reader->kernels, GUINT_TO_POINTER(kernel), known);
    }
    return known;
}

const struct source_function *kernel_function(struct source_reader *reader, uint32_t kernel,
                                              uint32_t *unit)
{
    const struct known_kernel *known = kernel_of(reader, kernel);
    if (unit)
        *unit = known->unit;
    return known->function;
}

const struct source_parameter *parameter_bound_by(struct source_reader *reader,
                                                  const struct call *call)
{
    if (!call_has(call, EFFECT_BIND))
        return NULL;

    uint32_t kernel = call_value(call, MEANS_KERNEL)->object;
    return function_parameter(kernel_function(reader, kernel, NULL),
                              call_value(call, MEANS_ARGUMENT_INDEX)->number);
}

static unsigned uses_in_text(const struct api_source *language, const char *text)
{
    SCOPED(token_list) tokens = tokenize(text);
    unsigned uses = 0;
    FOR_EACH (token, tokens) {
        g_autofree char *word = g_strndup(token->text, token->length);
        uses |= token->kind == TOKEN_WORD ? language->use_of(word) : 0;
    }
    return uses;
}

static unsigned uses_in_function(const struct known_source *source,
                                 const struct source_function *function)
{
    unsigned uses = uses_in_text(source->language, function->attributes) & USES_FIXED_GROUP;
    FOR_EACH (parameter, function->parameters)
        uses |= parameter->type.space == SPACE_LOCAL ? USES_LOCAL_MEMORY : 0;
    FOR_EACH (array, function->arrays)
        uses |= array->space == SPACE_LOCAL ? USES_LOCAL_MEMORY : 0;
    FOR_EACH (call, function->calls)
        uses |= call->callee ? 0 : source->language->use_of(call->name);
    return uses;
}

unsigned kernel_uses(struct source_reader *reader, uint32_t kernel)
{
    /* Another unit of a linked program may hold what it calls. */
    const struct known_kernel *known = kernel_of(reader, kernel);
    if (!known->function || known->unit != model_object(reader->model, kernel)->parent)
        return USES_ANYTHING;

    /* Macros hide from tokens which function has a word. */
    const struct known_source *source = known->source;
    if (!source->facts.is_compiled)
        return uses_in_text(source->language, source->text);

    unsigned uses = 0;
    g_autoptr(GPtrArray) functions = facts_reachable(&source->facts, known->function->name);
    for (unsigned i = 0; i < functions->len; i++)
        uses |= uses_in_function(source, functions->pdata[i]);
    return uses;
}

bool kernel_required_group(struct source_reader *reader, uint32_t kernel, uint64_t *sizes)
{
    const struct known_kernel *known = kernel_of(reader, kernel);
    if (!known->function)
        return false;

    SCOPED(token_list) tokens = tokenize(known->function->attributes);
    size_t at = 0;
    while (at < tokens.count &&
           !token_list_has(&tokens, at, known->source->language->group_attribute))
        at++;

    for (size_t i = 0; i < MAX_DIMENSIONS; i++) {
        at += 2;
        const char *mark = i + 1 < MAX_DIMENSIONS ? "," : ")";
        if (!token_list_has(&tokens, at + 1, mark) || tokens.items[at].kind != TOKEN_NUMBER)
            return false;
        sizes[i] = g_ascii_strtoull(tokens.items[at].text, NULL, 0);
    }
    return true;
}
