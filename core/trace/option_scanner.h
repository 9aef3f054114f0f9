/* The one reader of build options. It needs libc alone, so the recorder can use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* It points into the text. "-D NAME" counts as one option, and quotes are kept. */
struct build_option {
    const char *text;
    size_t size;
    char letter;       /* 'D', 'U' or 'I' for an option of the preprocessor; else 0 */
    const char *value; /* what follows that letter; it ends where the option does */
    size_t value_size;
};

static inline bool option_is_blank(char character)
{
    return (unsigned char)character <= ' ';
}

static inline const char *option_skip_blanks(const char *at, const char *end)
{
    while (at < end && option_is_blank(*at))
        at++;
    return at;
}

static inline const char *option_skip_word(const char *at, const char *end)
{
    for (bool is_quoted = false; at < end && (is_quoted || !option_is_blank(*at)); at++) {
        if (*at == '\\' && at + 1 < end && !option_is_blank(at[1]))
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
    }
    return at;
}

/* Reads the option at `*at` and steps past it. False at `end`. */
static inline bool option_next(const char **at, const char *end, struct build_option *option)
{
    const char *start = option_skip_blanks(*at, end);
    *at = option_skip_word(start, end);
    *option = (struct build_option){.text = start, .value = *at};

    if (*at - start >= 2 && start[0] == '-' &&
        (start[1] == 'D' || start[1] == 'U' || start[1] == 'I')) {
        option->letter = start[1];
        option->value = option_skip_blanks(start + 2, end);
        *at = option_skip_word(option->value, end);
    }
    option->size = *at - start;
    option->value_size = *at - option->value;
    return option->size > 0;
}
