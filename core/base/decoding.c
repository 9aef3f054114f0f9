#include "core/base/decoding.h"

#include <errno.h>

#include "core/base/scope.h"

static const struct {
    const char *charset;
    const char *bytes;
    size_t size;
} marks[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4}, {"UTF-32BE", "\0\0\xfe\xff", 4}, {"UTF-8", "\xef\xbb\xbf", 3},
    {"UTF-16LE", "\xff\xfe", 2},     {"UTF-16BE", "\xfe\xff", 2},
};

/* g_convert() would give up the whole text for one bad byte. */
static char *convert(GIConv converter, char *bytes, size_t size, size_t unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (size > 0) {
        char piece[4096];
        char *end = piece;
        size_t room = sizeof piece;
        bool is_bad = g_iconv(converter, &bytes, &size, &end, &room) == (gsize)-1 && errno != E2BIG;
        g_string_append_len(text, piece, end - piece);
        if (is_bad) {
            g_string_append_unichar(text, 0xfffd);
            bytes += MIN(unit, size);
            size -= MIN(unit, size);
        }
    }
    return g_utf8_make_valid(text->str, text->len);
}

char *text_decode(const void *bytes, size_t size, const char *charset)
{
    size_t mark_size = 0;
    for (size_t i = 0; !mark_size && i < G_N_ELEMENTS(marks); i++) {
        if (size >= marks[i].size && memcmp(bytes, marks[i].bytes, marks[i].size) == 0) {
            charset = marks[i].charset;
            mark_size = marks[i].size;
        }
    }

    char *rest = size ? (char *)bytes + mark_size : "";
    GIConv converter = charset ? g_iconv_open("UTF-8", charset) : (GIConv)-1;
    if (converter == (GIConv)-1)
        return g_utf8_make_valid(rest, size - mark_size);

    char *text = convert(converter, rest, size - mark_size, mark_size % 2 ? 1 : MAX(mark_size, 1));
    g_iconv_close(converter);
    return text;
}
