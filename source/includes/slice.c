#include "source/includes/slice.h"

struct slice slice_take(struct slice *text, size_t size)
{
    struct slice taken = {text->bytes, size};
    *text = (struct slice){text->bytes + size, text->size - size};
    return taken;
}

struct slice slice_trim(struct slice text)
{
    while (text.size > 0 && is_blank(text.bytes[0]))
        slice_take(&text, 1);
    while (text.size > 0 && is_blank(text.bytes[text.size - 1]))
        text.size--;
    return text;
}

struct slice slice_take_word(struct slice *text)
{
    size_t size = 0;
    while (size < text->size && is_word_character(text->bytes[size]))
        size++;
    return slice_take(text, size);
}

bool slice_take_prefix(struct slice *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->bytes, prefix, size) != 0)
        return false;

    slice_take(text, size);
    return true;
}
