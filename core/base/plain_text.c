#include "core/base/plain_text.h"

#include "core/base/scope.h"

static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static char *escape(const char *text, bool keep_layout)
{
    GString *out = g_string_new(NULL);
    while (text && *text) {
        gunichar character = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(character);
        bool is_layout = character == '\n' || character == '\t';

        if (keep_layout && text[0] == '\r' && text[1] == '\n') {
            text++;
        } else if (is_valid && (is_harmless(character) || (keep_layout && is_layout))) {
            g_string_append_unichar(out, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(out, FALSE);
}

char *plain_text(const char *text)
{
    return escape(text, true);
}

char *plain_line(const char *text)
{
    return escape(text, false);
}
