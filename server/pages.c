#include "server/pages.h"

#include "core/base/paths.h"
#include "server/routes.h"

static const struct pair media_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
};

static const char *media_type_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(media_types); i++) {
        if (g_str_has_suffix(name, media_types[i].name))
            return media_types[i].value;
    }
    return "application/octet-stream";
}

/* A path that names no file is one of the page's own views, which its script tells apart. */
struct error *get_page(struct request *request)
{
    bool names_file = strchr(path_last_name(request->path), '.');
    const char *name = names_file ? request->path + 1 : "index.html";

    for (const struct page *page = pages; page->name; page++) {
        if (strcmp(page->name, name) == 0) {
            g_autoptr(GBytes) contents = g_bytes_new_static(page->start, page->end - page->start);
            reply_bytes(request, media_type_of(name), contents);
            return NULL;
        }
    }
    return error_new(ERROR_NOT_FOUND, "there is no such page");
}
