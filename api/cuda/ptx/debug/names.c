#include "api/cuda/ptx/debug/names.h"

#include <glib.h>
#include <inttypes.h>

#define PREFIX "named_"

char *name_encode(const char *name, uint64_t number)
{
    GString *encoded = g_string_new(PREFIX);
    for (; *name; name++)
        g_string_append_printf(encoded, "%02x", (unsigned char)*name);
    g_string_append_printf(encoded, "_%" PRIu64, number);
    return g_string_free(encoded, FALSE);
}

static gboolean restore_name(const GMatchInfo *match, GString *result, G_GNUC_UNUSED void *context)
{
    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_string_append(result, ".string \"");
    for (const char *at = digits; *at; at += 2)
        g_string_append_printf(result, "\\%03o",
                               g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]));
    g_string_append_c(result, '"');
    return FALSE;
}

char *names_restore(const char *assembly)
{
    g_autoptr(GRegex) name = g_regex_new(
        "\\.(?:string|asciz)\\s+\"" PREFIX "((?:[0-9a-f]{2})+)_\\d+\"", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(name, assembly, -1, 0, 0, restore_name, NULL, NULL);
}
