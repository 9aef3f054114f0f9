#include "api/cuda/model/names.h"

#include <glib.h>

char *cuda_plain_name(const char *demangled)
{
    g_autoptr(GRegex) additions = g_regex_new("^__main__::|\\[abi:\\w*\\]", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(additions, demangled, -1, 0, "", 0, NULL);
}
