#include "server/request.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"

enum {
    MOST_BODY_IN_MEMORY = 128 * 1024,
    USUAL_ROWS = 50,
    MOST_ROWS = 1000,
};

struct request *request_new(struct server *server, struct MHD_Connection *connection,
                            const char *method, const char *path)
{
    struct request *request = g_new(struct request, 1);
    *request = (struct request){
        .server = server,
        .connection = connection,
        .method = method,
        .path = path,
        .body = {.memory = g_byte_array_new(), .file = -1},
    };
    return request;
}

void request_free(struct request *request)
{
    for (size_t i = 0; i < MOST_PATH_PARTS; i++)
        g_free(request->parts[i]);
    bearer_token_clear(&request->token);
    g_byte_array_unref(request->body.memory);
    descriptor_close(&request->body.file);
    error_free(request->refusal);

    FOR_EACH (header, request->reply.headers)
        pair_clear(header);
    g_free(request->reply.headers.items);
    g_bytes_unref(request->reply.contents);
    g_free(request);
}

static const char *look_up(const struct request *request, enum MHD_ValueKind kind, const char *name)
{
    const char *value = MHD_lookup_connection_value(request->connection, kind, name);
    return value && *value ? value : NULL;
}

const char *request_header(const struct request *request, const char *name)
{
    return look_up(request, MHD_HEADER_KIND, name);
}

const char *request_parameter(const struct request *request, const char *name)
{
    return look_up(request, MHD_GET_ARGUMENT_KIND, name);
}

struct search {
    const char *name;
    const char *value;
};

static enum MHD_Result keep_if_named(void *context, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                     const char *name, const char *value)
{
    struct search *search = context;
    if (value && g_ascii_strcasecmp(name, search->name) == 0)
        search->value = value;
    return MHD_YES;
}

const char *request_last_value(const struct request *request, enum MHD_ValueKind kind,
                               const char *name)
{
    struct search search = {.name = name};
    MHD_get_connection_values(request->connection, kind, keep_if_named, &search);
    return search.value;
}

struct error *request_number(const struct request *request, const char *name, int64_t most,
                             int64_t *number)
{
    const char *text = request_parameter(request, name);
    gint64 read = *number;
    if (text && !g_ascii_string_to_signed(text, 10, 0, most, &read, NULL))
        return error_new(ERROR_USAGE, "%s must be a whole number from 0 to %" PRId64, name, most);

    *number = read;
    return NULL;
}

struct error *request_limit(const struct request *request, int64_t *limit)
{
    int64_t asked = 0;
    TRY(request_number(request, "limit", MOST_ROWS, &asked));
    *limit = asked ? asked : USUAL_ROWS;
    return NULL;
}

struct error *request_choice(const struct request *request, const char *name,
                             const char *const *names, const char **choice)
{
    const char *text = request_parameter(request, name);
    if (text && name_index(names, text) < 0) {
        g_autofree char *choices = g_strjoinv(", ", (char **)names);
        return error_new(ERROR_USAGE, "%s must be one of %s", name, choices);
    }

    *choice = text;
    return NULL;
}

/* In the home, since the temporary folder is often memory. */
static struct error *move_to_file(struct body *body)
{
    g_autofree char *home = path_of_home();
    TRY(file_without_name(home, &body->file));
    return descriptor_write_all(body->file, body->memory->data, body->memory->len);
}

struct error *request_add_to_body(struct request *request, const void *data, size_t size)
{
    struct body *body = &request->body;
    body->size += size;
    if (body->size <= MOST_BODY_IN_MEMORY) {
        g_byte_array_append(body->memory, data, size);
        return NULL;
    }

    if (body->file < 0)
        TRY(move_to_file(body));
    return descriptor_write_all(body->file, data, size);
}

struct error *request_bytes(const struct request *request, GBytes **bytes)
{
    const struct body *body = &request->body;
    if (body->file < 0) {
        *bytes = g_bytes_new_static(body->size ? body->memory->data : (guint8 *)"", body->size);
        return NULL;
    }

    lseek(body->file, 0, SEEK_SET);
    return descriptor_read_all(body->file, body->size, bytes);
}

struct error *request_json(const struct request *request, json_t **json)
{
    g_autoptr(GBytes) text = NULL;
    AUTO_JSON parsed = NULL;
    TRY(request_bytes(request, &text));
    TRY(error_wrap(json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), &parsed),
                   "the body"));
    if (!json_is_object(parsed))
        return error_new(ERROR_INVALID, "the body must be a JSON object");

    *json = g_steal_pointer(&parsed);
    return NULL;
}

struct error *request_shape(const struct request *request, const struct shape *shape, void *zeroed)
{
    AUTO_JSON json = NULL;
    TRY(request_json(request, &json));
    return shape_from_json(shape, json, zeroed);
}

struct error *request_refuse(struct request *request, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    request->reply.status = status;
    return error_new(ERROR_FAILED, "%s", message);
}

void reply_header(struct request *request, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *list_add(&request->reply.headers) =
        (struct pair){g_strdup(name), g_strdup_vprintf(format, arguments)};
    va_end(arguments);
}

void reply_bytes(struct request *request, const char *media_type, GBytes *contents)
{
    reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, "%s", media_type);
    request->reply.contents = g_bytes_ref(contents);
}

void reply_download(struct request *request, const char *name, const char *media_type,
                    GBytes *contents)
{
    reply_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, "attachment; filename=\"%s\"", name);
    reply_bytes(request, media_type, contents);
}

void reply_json(struct request *request, json_t *json)
{
    GString *text = g_string_new(NULL);
    json_append(text, json);
    g_string_append_c(text, '\n');
    json_decref(json);

    g_autoptr(GBytes) contents = g_string_free_to_bytes(text);
    reply_bytes(request, "application/json", contents);
}

void reply_shape(struct request *request, const struct shape *shape, const void *value)
{
    reply_json(request, shape_to_json(shape, value, EVERY_FIELD));
}

void reply_list(struct request *request, const char *name, const struct shape *shape,
                const void *list)
{
    reply_json(request, json_pack("{so}", name, shape_list_to_json(shape, list, EVERY_FIELD)));
}
