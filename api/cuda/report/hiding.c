#include "api/cuda/report/hiding.h"

#include "api/cuda/binary/fatbin.h"
#include "api/cuda/binary/image.h"

/* The next number that stands by itself, and its length; or NULL. */
static const char *next_number(const char *text, const char *from, size_t *length)
{
    for (const char *at = from; *(at += strcspn(at, "0123456789")); at += *length) {
        *length = strspn(at, "0123456789");
        if (at > text && strchr(" \t\n{,", at[-1]))
            return at;
    }
    return NULL;
}

/* PTX writes a string, such as the file of an assertion, as the numbers of its bytes. */
static GBytes *hide_in_numbers(const struct privacy *privacy, GBytes *ptx)
{
    g_autofree char *text = g_strndup(g_bytes_get_data(ptx, NULL), g_bytes_get_size(ptx));
    GString *spelt = g_string_new(NULL);
    size_t length = 0;
    for (const char *at = text; (at = next_number(text, at, &length)); at += length)
        g_string_append_c(spelt, (char)g_ascii_strtoull(at, NULL, 10));

    g_autoptr(GBytes) before = g_string_free_to_bytes(spelt);
    g_autoptr(GBytes) after = privacy_hide_in_bytes(privacy, before);
    if (!after)
        return NULL;

    const guint8 *old = g_bytes_get_data(before, NULL);
    const guint8 *new = g_bytes_get_data(after, NULL);
    GString *hidden = g_string_new(NULL);
    const char *copied = text;
    for (const char *at = text; (at = next_number(text, at, &length));
         at += length, old++, new ++) {
        if (*old != *new) {
            g_string_append_printf(hidden, "%.*s%d", (int)(at - copied), copied, *new);
            copied = at + length;
        }
    }
    return g_string_free_to_bytes(g_string_append(hidden, copied));
}

static GBytes *hide_in_code(GBytes *code, const void *privacy)
{
    g_autoptr(GBytes) plain = privacy_hide_in_bytes(privacy, code);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(code, &size);
    bool is_ptx = size > 0 && image_has_ptx(bytes, strnlen(bytes, size));
    return (is_ptx ? hide_in_numbers(privacy, plain ?: code) : NULL) ?: g_steal_pointer(&plain);
}

/* The headers of a fatbin's entries name their files too. */
GBytes *cuda_hide_in_module(const struct privacy *privacy, GBytes *module)
{
    g_autoptr(GBytes) edited = image_edit_entries(module, hide_in_code, privacy);
    return hide_in_code(edited ?: module, privacy) ?: g_steal_pointer(&edited);
}
