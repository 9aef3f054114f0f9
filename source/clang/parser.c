#include "source/clang/parser.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/base/scratch.h"
#include "core/trace/options.h"
#include "process/sandbox.h"
#include "source/clang/messages.h"

enum {
    PARSE_SECONDS = 60,
    NODES_PER_TOKEN = 4, /* no honest reply has more */
    EXPANDED_LIMIT = 64 << 20,
    FACTS_LIMIT = 64 << 20,
};

struct parser {
    struct source_target *target;
    char *helper;
    struct scratch *scratch;
    struct sandbox *sandbox; /* NULL until it is needed, and after it has failed */
    int socket;
};

struct error *parser_open(struct source_target *target, struct parser **parser)
{
    g_autofree char *helper = path_of_helper("syntax");
    if (access(helper, X_OK) != 0)
        return error_from_errno("cannot run %s, which `make` builds", helper);

    struct scratch *scratch = NULL;
    TRY(scratch_new(&scratch));

    *parser = g_new(struct parser, 1);
    **parser = (struct parser){target, g_steal_pointer(&helper), scratch, NULL, -1};
    return NULL;
}

static void stop_helper(struct parser *parser)
{
    g_clear_pointer(&parser->sandbox, sandbox_free);
    descriptor_close(&parser->socket);
    parser->socket = -1;
}

void parser_free(struct parser *parser)
{
    stop_helper(parser);
    scratch_free(parser->scratch);
    g_free(parser->helper);
    g_free(parser);
}

/* ---- Parsing */

static struct sandbox_job job_for(const struct parser *parser, const char *program)
{
    struct sandbox_job job = {.folder = parser->scratch->path, .trusted = parser->target->trusted};
    string_list_add(&job.command, "%s", program);
    return job;
}

static bool start_helper(struct parser *parser)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    parser->socket = ends[0];
    AUTO_FD theirs = ends[1];

    SCOPED(sandbox_job) job = job_for(parser, parser->helper);
    job.descriptors = &theirs;
    job.descriptor_count = 1;
    /* Otherwise libclang starts a thread for each parse. */
    string_list_add(&job.environment, "LIBCLANG_NOTHREADS=1");

    AUTO(error) error = sandbox_start(&job, &parser->sandbox);
    return !error;
}

static bool send_all(const struct parser *parser, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(parser->socket, data, size, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        data += sent;
        size -= sent;
    }
    return true;
}

static bool receive_all(const struct parser *parser, char *data, size_t size)
{
    while (size > 0) {
        if (sandbox_wait(parser->sandbox, parser->socket, PARSE_SECONDS, NULL) != SANDBOX_READABLE)
            return false;

        ssize_t received = TEMP_FAILURE_RETRY(recv(parser->socket, data, size, 0));
        if (received <= 0)
            return false;
        data += received;
        size -= received;
    }
    return true;
}

static char *clang_arguments(const struct unit *unit, const struct macro_list *macros)
{
    SCOPED(string_list) arguments = options_macro_arguments(unit->options);
    api_sources[unit->api]->add_clang_arguments(unit->options, macros, &arguments);
    if (api_sources[unit->api]->declare_built_ins)
        string_list_add(&arguments, "-I" EMPTY_HEADERS);

    GString *lines = g_string_new(NULL);
    FOR_EACH (argument, arguments) {
        if (!strchr(*argument, '\n'))
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", *argument);
    }
    return g_string_free(lines, FALSE);
}

static bool send_request(const struct parser *parser, const struct unit *unit,
                         enum syntax_question question)
{
    SCOPED(macro_list) macros = device_macros(parser->target, unit);
    g_autofree char *arguments = clang_arguments(unit, &macros);
    g_autofree char *defined = macro_directives(&macros);
    const struct api_source *language = api_sources[unit->api];
    g_autofree char *declared =
        language->declare_built_ins ? language->declare_built_ins(&unit->tokens) : NULL;
    g_autofree char *directives = g_strconcat(defined, declared, NULL);

    struct syntax_request request = {question, strlen(arguments), strlen(directives),
                                     strlen(unit->text)};
    return send_all(parser, (const char *)&request, sizeof request) &&
           send_all(parser, arguments, request.arguments_size) &&
           send_all(parser, directives, request.macros_size) &&
           send_all(parser, unit->text, request.source_size);
}

/* The answer, of at most `limit` bytes, or NULL. */
static void *ask(struct parser *parser, const struct unit *unit, enum syntax_question question,
                 size_t limit, struct syntax_reply *reply)
{
    if (question == ASK_FACTS && api_sources[unit->api]->declare_built_ins)
        return NULL;

    bool is_running = parser->sandbox || start_helper(parser);
    if (is_running && send_request(parser, unit, question) &&
        receive_all(parser, (char *)reply, sizeof *reply) && reply->size <= limit) {
        g_autofree char *answer = g_malloc(reply->size);
        if (receive_all(parser, answer, reply->size))
            return g_steal_pointer(&answer);
    }

    stop_helper(parser);
    return NULL;
}

/* The helper has read a stranger's source, so nothing in its reply is taken on trust. */
static bool nodes_are_sound(const struct node *nodes, size_t count, size_t token_count)
{
    if (nodes->kind != NODE_UNIT || nodes->descendants != count - 1 || nodes->end != token_count ||
        nodes->parent != 0)
        return false;

    for (size_t i = 1; i < count; i++) {
        const struct node *node = &nodes[i];
        if (node->parent >= i || node->kind >= NODE_KINDS || node->name >= token_count)
            return false;

        const struct node *parent = &nodes[node->parent];
        if (i + node->descendants > (size_t)node->parent + parent->descendants ||
            node->begin < parent->begin || node->begin >= node->end || node->end > parent->end)
            return false;
    }
    return true;
}

bool parser_parse(struct parser *parser, struct unit *unit)
{
    struct syntax_reply reply = {0};
    size_t limit = (1 + NODES_PER_TOKEN * unit->tokens.count) * sizeof(struct node);
    g_autofree struct node *nodes = ask(parser, unit, ASK_NODES, limit, &reply);

    size_t count = reply.size / sizeof *nodes;
    if (!nodes || count == 0 || !nodes_are_sound(nodes, count, unit->tokens.count))
        return false;

    unit->nodes = g_steal_pointer(&nodes);
    unit->node_count = count;
    unit->warnings = reply.warnings;
    return true;
}

bool parser_parse_typed(struct parser *parser, struct unit *unit)
{
    return !api_sources[unit->api]->declare_built_ins && parser_parse(parser, unit);
}

static void require(char **text)
{
    if (!*text)
        *text = g_strdup("");
}

/* A reply may leave out any text, and users of the facts count on these. */
static void require_texts(struct source_function *function)
{
    require(&function->name);
    require(&function->result.written);
    FOR_EACH (parameter, function->parameters) {
        require(&parameter->name);
        require(&parameter->type.written);
    }
    FOR_EACH (array, function->arrays)
        require(&array->name);
    FOR_EACH (call, function->calls) {
        require(&call->name);
        FOR_EACH (argument, call->arguments)
            require(&argument->text);
    }
}

bool parser_read_facts(struct parser *parser, const struct unit *unit, struct source_facts *facts)
{
    struct syntax_reply reply = {0};
    g_autofree char *text = ask(parser, unit, ASK_FACTS, FACTS_LIMIT, &reply);
    if (!text)
        return false;

    AUTO_JSON json = NULL;
    AUTO(error) error =
        json_parse(text, reply.size, &json) ?: shape_from_json(&source_facts_shape, json, facts);
    if (error)
        return false;

    FOR_EACH (function, facts->functions)
        require_texts(function);
    FOR_EACH (array, facts->arrays)
        require(&array->name);
    FOR_EACH (expansion, facts->expansions)
        require(&expansion->name);
    facts->is_compiled = true;
    return true;
}

/* ---- Expanding */

static void add_macros(const struct parser *parser, const struct unit *unit,
                       struct string_list *command)
{
    SCOPED(macro_list) macros = device_macros(parser->target, unit);
    FOR_EACH (macro, macros) {
        if (macro->value)
            string_list_add(command, "-D%s=%s", macro->name, macro->value);
    }

    SCOPED(string_list) arguments = options_macro_arguments(unit->options);
    FOR_EACH (argument, arguments)
        string_list_add(command, "%s", *argument);
}

/* The system's headers are for the device's compiler, so cpp is shown a pragma in the place of
 * each. */
static char *with_includes_as(const struct unit *unit, const char *text, const char *from,
                              const char *to)
{
    g_autofree char *pattern = g_strdup_printf("^[ \\t]*#[ \\t]*%s[ \\t]*<", from);
    g_autofree char *replacement = g_strdup_printf("#%s <", to);
    g_autoptr(GRegex) include = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return api_sources[unit->api]->declare_built_ins
               ? g_regex_replace_literal(include, text, -1, 0, replacement, 0, NULL)
               : g_strdup(text);
}

static struct error *run_preprocessor(const struct parser *parser, const struct unit *unit,
                                      bool marks_lines, GBytes **expanded)
{
    g_autofree char *input = g_build_filename(parser->scratch->path, "program.c", NULL);
    g_autofree char *output = g_build_filename(parser->scratch->path, "expanded.c", NULL);
    g_autofree char *text = with_includes_as(unit, unit->text, "include", "pragma include");
    TRY(file_write(input, text, strlen(text)));

    const char *const arguments[] = {"-undef", "-nostdinc", "-w", input, "-o", output};
    SCOPED(sandbox_job) job = job_for(parser, "cpp");
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        string_list_add(&job.command, "%s", arguments[i]);
    if (!marks_lines)
        string_list_add(&job.command, "-P");
    add_macros(parser, unit, &job.command);

    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));
    if (result.status != 0 || result.signal != 0 || result.timed_out)
        return error_new(ERROR_INVALID, "cpp cannot expand the source: %s", result.output);
    return file_read(output, EXPANDED_LIMIT, expanded);
}

static char *expand(const struct parser *parser, const struct unit *unit, bool marks_lines)
{
    g_autoptr(GBytes) expanded = NULL;
    AUTO(error) error = run_preprocessor(parser, unit, marks_lines, &expanded);
    return error ? NULL
                 : with_includes_as(unit, g_bytes_get_data(expanded, NULL), "pragma include",
                                    "include");
}

char *parser_expand(struct parser *parser, const struct unit *unit)
{
    return expand(parser, unit, false);
}

char *parser_expand_marked(struct parser *parser, const struct unit *unit)
{
    return expand(parser, unit, true);
}
