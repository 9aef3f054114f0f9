#include "source/clang/parser.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "process/sandbox.h"
#include "source/text/options.h"

enum {
    PARSE_SECONDS = 60,
    NODES_PER_TOKEN = 4, /* no honest reply has more */
    EXPANDED_LIMIT = 64 << 20,
    DEFAULT_LANGUAGE_VERSION = 120,
};

struct parser {
    bool trusted;
    char *helper;
    struct scratch *scratch;
    struct sandbox *sandbox; /* NULL until it is needed, and after it has failed */
    int socket;
};

struct error *parser_new(bool trusted, struct parser **parser)
{
    g_autofree char *helper = path_of_helper("syntax");
    if (access(helper, X_OK) != 0)
        return error_from_errno("cannot run %s, which `make` builds", helper);

    struct scratch *scratch = NULL;
    TRY(scratch_new(&scratch));

    *parser = g_new(struct parser, 1);
    **parser = (struct parser){trusted, g_steal_pointer(&helper), scratch, NULL, -1};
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
    struct sandbox_job job = {.folder = parser->scratch->path, .trusted = parser->trusted};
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

static bool send_request(const struct parser *parser, const struct unit *unit)
{
    SCOPED(string_list) arguments = options_for_parsing(unit->options);
    g_autoptr(GString) options = g_string_new(NULL);
    FOR_EACH (argument, arguments)
        g_string_append_printf(options, "%s%s", options->len ? "\n" : "", *argument);

    struct syntax_request request = {options->len, strlen(unit->text)};
    return send_all(parser, (const char *)&request, sizeof request) &&
           send_all(parser, options->str, options->len) &&
           send_all(parser, unit->text, request.source_size);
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

static bool receive_reply(const struct parser *parser, struct unit *unit)
{
    struct syntax_reply reply = {0};
    if (!receive_all(parser, (char *)&reply, sizeof reply) ||
        reply.node_count > 1 + NODES_PER_TOKEN * unit->tokens.count)
        return false;
    if (reply.node_count == 0)
        return true;

    g_autofree struct node *nodes = g_new0(struct node, reply.node_count);
    if (!receive_all(parser, (char *)nodes, reply.node_count * sizeof *nodes) ||
        !nodes_are_sound(nodes, reply.node_count, unit->tokens.count))
        return false;

    unit->nodes = g_steal_pointer(&nodes);
    unit->node_count = reply.node_count;
    unit->warnings = reply.warnings;
    return true;
}

bool parser_parse(struct parser *parser, struct unit *unit)
{
    bool is_running = parser->sandbox || start_helper(parser);
    if (!is_running || !send_request(parser, unit) || !receive_reply(parser, unit))
        stop_helper(parser);
    return unit->nodes != NULL;
}

/* ---- Expanding */

/* The macros that a device's compiler defines, and that conditionals ask about. */
static void define_device_macros(struct string_list *command, int version, const char *extensions)
{
    static const int versions[] = {100, 110, 120, 200, 300};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
        string_list_add(command, "-DCL_VERSION_%d_%d=%d", versions[i] / 100, versions[i] / 10 % 10,
                        versions[i]);

    string_list_add(command, "-D__OPENCL_VERSION__=%d", version);
    string_list_add(command, "-D__OPENCL_C_VERSION__=%d", version);
    string_list_add(command, "-D__ENDIAN_LITTLE__");
    string_list_add(command, "-D__IMAGE_SUPPORT__");

    g_auto(GStrv) names = g_strsplit(extensions ? extensions : "", " ", -1);
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "cl_"))
            string_list_add(command, "-D%s", *name);
    }
}

static void add_macros(struct string_list *command, const struct unit *unit, const char *extensions)
{
    static const char standard[] = "-cl-std=CL";
    int version = DEFAULT_LANGUAGE_VERSION;

    SCOPED(string_list) arguments = options_for_parsing(unit->options);
    FOR_EACH (argument, arguments) {
        if (option_is_for_preprocessor(*argument))
            string_list_add(command, "%s", *argument);
        else if (g_regex_match_simple("^-cl-std=CL[1-3]\\.[0-2]$", *argument, 0, 0))
            version = 100 * g_ascii_digit_value((*argument)[strlen(standard)]) +
                      10 * g_ascii_digit_value((*argument)[strlen(standard) + 2]);
    }
    define_device_macros(command, version, extensions);
}

static struct error *run_preprocessor(const struct parser *parser, const struct unit *unit,
                                      const char *extensions, bool marks_lines, GBytes **expanded)
{
    g_autofree char *input = g_build_filename(parser->scratch->path, "program.c", NULL);
    g_autofree char *output = g_build_filename(parser->scratch->path, "expanded.c", NULL);
    TRY(file_write(input, unit->text, strlen(unit->text)));

    const char *const arguments[] = {"-undef", "-nostdinc", "-w", input, "-o", output};
    SCOPED(sandbox_job) job = job_for(parser, "cpp");
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
        string_list_add(&job.command, "%s", arguments[i]);
    if (!marks_lines)
        string_list_add(&job.command, "-P");
    add_macros(&job.command, unit, extensions);

    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));
    if (result.status != 0 || result.signal != 0 || result.timed_out)
        return error_new(ERROR_INVALID, "cpp cannot expand the source: %s", result.output);
    return file_read(output, EXPANDED_LIMIT, expanded);
}

static char *expand(const struct parser *parser, const struct unit *unit, const char *extensions,
                    bool marks_lines)
{
    g_autoptr(GBytes) expanded = NULL;
    AUTO(error) error = run_preprocessor(parser, unit, extensions, marks_lines, &expanded);
    return error ? NULL : g_strdup(g_bytes_get_data(expanded, NULL));
}

char *parser_expand(struct parser *parser, const struct unit *unit, const char *extensions)
{
    return expand(parser, unit, extensions, false);
}

char *parser_expand_with_lines(struct parser *parser, const struct unit *unit,
                               const char *extensions)
{
    return expand(parser, unit, extensions, true);
}
