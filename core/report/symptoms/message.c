#include "core/report/symptoms/message.h"

#include <glib.h>

/* Applied in order to a message's first line. */
static const struct {
    const char *pattern;
    const char *replacement;
} message_edits[] = {
    {"^.*?(Assertion\\b)", "\\1"},
    {"(?:/[^\\s/:'\"]+){2,}(?::\\d+)*", "PATH"},
    {"\\b0x[0-9a-fA-F]{5,}\\b|\\b\\d{4,}\\b", "N"},
    {"\\s+", " "},
};

static GRegex *const *message_patterns(void)
{
    static GRegex *patterns[G_N_ELEMENTS(message_edits)];
    static size_t compiled;
    if (g_once_init_enter(&compiled)) {
        for (size_t i = 0; i < G_N_ELEMENTS(message_edits); i++)
            patterns[i] = g_regex_new(message_edits[i].pattern, 0, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    return patterns;
}

char *message_essence(const char *message)
{
    if (!message)
        return NULL;

    message += strspn(message, " \n");
    char *text =
        g_utf8_make_valid(message, (gssize)MIN(strcspn(message, "\n"), MESSAGE_BYTES_COMPARED));
    for (size_t i = 0; i < G_N_ELEMENTS(message_edits); i++) {
        g_autofree char *before = text;
        text = g_regex_replace(message_patterns()[i], before, -1, 0, message_edits[i].replacement,
                               0, NULL);
        if (!text)
            text = g_steal_pointer(&before);
    }
    return g_strstrip(text);
}

bool is_heap_message(const char *message)
{
    static const char *const starts[] = {
        "free()",
        "malloc()",
        "realloc()",
        "munmap_chunk()",
        "double free",
        "corrupted ",
        "malloc_consolidate()",
        "mremap_chunk()",
        "Fatal glibc error: malloc",
    };
    for (size_t i = 0; message && i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(message, starts[i]))
            return true;
    }
    return false;
}

bool is_assertion_message(const char *message)
{
    return message && strstr(message, "Assertion");
}

bool is_panic_message(const char *message)
{
    return message && (g_str_has_prefix(message, "panicked at ") ||
                       g_str_has_prefix(message, "Rusticl panicked at "));
}
