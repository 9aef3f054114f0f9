#include "server/pages.h"

#include "core/base/paths.h"
#include "server/routes.h"

#define INDEX "index.html"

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

/* Its links are relative, so that it works under whatever prefix a proxy has taken off the path. */
static GBytes *index_for(const char *path, const struct page *page)
{
    g_autoptr(GString) root = g_string_new("./");
    for (const char *letter = path + (*path == '/'); *letter; letter++) {
        if (*letter == '/')
            g_string_append(root, "../");
    }

    GString *text = g_string_new_len(page->start, page->end - page->start);
    g_string_replace(text, "{root}", root->str, 0);
    return g_string_free_to_bytes(text);
}

/* A path that names no file is one of the page's own views, which its script tells apart. */
struct error *get_page(struct request *request)
{
    bool names_file = strchr(path_last_name(request->path), '.');
    const char *name = names_file ? request->path + 1 : INDEX;

    for (const struct page *page = pages; page->name; page++) {
        if (strcmp(page->name, name) == 0) {
            g_autoptr(GBytes) contents =
                strcmp(name, INDEX) == 0 ? index_for(request->path, page)
                                         : g_bytes_new_static(page->start, page->end - page->start);
            reply_bytes(request, media_type_of(name), contents);
            return NULL;
        }
    }
    return error_new(ERROR_NOT_FOUND, "there is no such page");
}
