#include "server/routes.h"

#include "triage/intake/paste.h"

enum {
    JSON_BODY_LIMIT = 64 * 1024
};

/* clang-format off */
static const struct route routes[] = {
#define ROUTE(method, path, access, body, handler) {#method, path, access, body, handler},
#include "server/routes.def"
};
/* clang-format on */

static const struct route page_route = {"GET", "", ANYONE, NO_BODY, get_page};

/* Copies what stands for each * to `parts`, unless that is NULL. */
static bool path_matches(const char *pattern, const char *path, char **parts)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (length == 0)
            return false;
        if (*pattern == '*' && parts)
            *parts++ = g_strndup(path, length);
        path += length;
    }
    return *path == '\0';
}

static bool method_matches(const struct route *route, const char *method)
{
    return strcmp(route->method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0;
}

static struct error *refuse_method(struct request *request, const char *allowed)
{
    reply_header(request, MHD_HTTP_HEADER_ALLOW, "%s", allowed);
    return request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes only %s", allowed);
}

static struct error *find_in_api(struct request *request, const char *path)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        if (!path_matches(route->path, path, NULL))
            continue;

        if (method_matches(route, request->method)) {
            path_matches(route->path, path, request->parts);
            request->route = route;
            return NULL;
        }
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }

    if (allowed->len)
        return refuse_method(request, allowed->str);
    return error_new(ERROR_NOT_FOUND, "there is no such route; docs/reference/api.md lists them");
}

struct error *route_find(struct request *request)
{
    if (g_str_has_prefix(request->path, API_PREFIX))
        return find_in_api(request, request->path + strlen(API_PREFIX));
    if (g_str_has_prefix(request->path, "/api/"))
        return error_new(ERROR_NOT_FOUND, "this server's API is under " API_PREFIX);
    if (!method_matches(&page_route, request->method))
        return refuse_method(request, page_route.method);

    request->route = &page_route;
    return NULL;
}

uint64_t route_body_limit(const struct request *request)
{
    switch (request->route->body) {
    case REPORT_BODY:
        return request->server->options->most_size;
    case TEXT_BODY:
        return IMPORT_SIZE_LIMIT;
    default:
        return JSON_BODY_LIMIT;
    }
}
