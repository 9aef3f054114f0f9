#include "import/text/span.h"

enum {
    ADDRESS_DIGITS = 16,
    NUMBER_DIGITS = 9,
};

GRegex *pattern_of(const char *pattern)
{
    static GMutex lock;
    static GHashTable *compiled;

    g_mutex_lock(&lock);
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);

    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        /* As bytes, or each search would first check all the rest of the text for valid UTF-8. */
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        g_assert(regex);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    g_mutex_unlock(&lock);
    return regex;
}

bool span_find(struct span span, const char *pattern, struct match *match)
{
    g_autoptr(GMatchInfo) found = NULL;
    if (!span.length ||
        !g_regex_match_full(pattern_of(pattern), span.text, span.length, 0, 0, &found, NULL))
        return false;

    for (int group = 0; match && group < MATCH_GROUPS; group++) {
        int start = -1;
        int end = -1;
        g_match_info_fetch_pos(found, group, &start, &end);
        match->groups[group] = span_part(span, MAX(start, 0), MAX(end, 0));
        if (group == 0) {
            match->before = span_part(span, 0, start);
            match->after = span_from(span, end);
        }
    }
    return true;
}

struct span span_part(struct span span, size_t start, size_t end)
{
    end = MIN(end, span.length);
    start = MIN(start, end);
    if (!span.text)
        return span;
    return (struct span){span.text + start, span.gaps + start, end - start};
}

struct span span_from(struct span span, size_t start)
{
    return span_part(span, start, span.length);
}

struct span span_last(struct span span, size_t length)
{
    return span_from(span, span.length - MIN(length, span.length));
}

char span_at(struct span span, size_t index)
{
    return index < span.length ? span.text[index] : '\0';
}

bool span_starts(struct span span, const char *start)
{
    size_t length = strlen(start);
    return span.length >= length && memcmp(span.text, start, length) == 0;
}

bool span_has_gap(struct span span, enum gap gap)
{
    return span.length > 1 && memchr(span.gaps + 1, gap, span.length - 1);
}

size_t span_skip_literal(struct span span, size_t index)
{
    if (span_at(span, index) == '\'') {
        size_t close = index + (span_at(span, index + 1) == '\\' ? 3 : 2);
        return span_at(span, close) == '\'' ? close + 1 : index;
    }
    if (span_at(span, index) != '"')
        return index;

    size_t at = index + 1;
    while (at < span.length && span.text[at] != '"')
        at += span.text[at] == '\\' ? 2 : 1;
    return MIN(at + 1, span.length);
}

size_t span_skip_brackets(struct span span, size_t open)
{
    int depth = 0;
    size_t at = open;
    while (at < span.length) {
        char character = span.text[at];
        at = MAX(span_skip_literal(span, at), at + 1);
        if (strchr("([{", character))
            depth++;
        else if (strchr(")]}", character) && --depth == 0)
            break;
    }
    return at;
}

size_t span_find_word(struct span span, const char *word)
{
    size_t at = 0;
    while (at < span.length) {
        struct span rest = span_from(span, at);
        if (rest.gaps[0] > GAP_CUT && span_take(&rest, word) && rest.gaps[0] > GAP_CUT)
            break;
        at = span.text[at] == '(' ? span_skip_brackets(span, at) : at + 1;
    }
    return at;
}

struct span span_last_word(struct span span)
{
    size_t start = span.length ? span.length - 1 : 0;
    while (start > 0 && (span.gaps[start] <= GAP_CUT || span.text[start - 1] == '/'))
        start--;
    return span_from(span, start);
}

bool span_take(struct span *rest, const char *start)
{
    if (!span_starts(*rest, start))
        return false;

    *rest = span_from(*rest, strlen(start));
    return true;
}

struct span span_take_line(struct span *rest)
{
    const char *gap = rest->length > 1 ? memchr(rest->gaps + 1, GAP_LINE, rest->length - 1) : NULL;
    struct span line = span_part(*rest, 0, gap ? (size_t)(gap - rest->gaps) : rest->length);
    *rest = span_from(*rest, line.length);
    return line;
}

static struct span leading_digits(struct span span)
{
    size_t length = 0;
    while (g_ascii_isdigit(span_at(span, length)) && (length == 0 || !span.gaps[length]))
        length++;
    return span_part(span, 0, length);
}

/* After "file.c:44" gdb prints the source line, which starts with "44" and a blank. */
static bool continues_number(struct span digits, struct span rest)
{
    struct span more = leading_digits(rest);
    if (!more.length || rest.gaps[0] == GAP_SPACE)
        return false;
    if (more.length == rest.length)
        return true;

    if (!rest.gaps[more.length] && g_ascii_isalpha(rest.text[more.length]))
        return false;

    bool repeats = digits.length > 1 && more.length == digits.length &&
                   memcmp(more.text, digits.text, digits.length) == 0;
    return !repeats && rest.gaps[more.length] != GAP_SPACE;
}

bool span_take_number(struct span *rest, int *number)
{
    struct span digits = leading_digits(*rest);
    if (!digits.length)
        return false;

    struct span after = span_from(*rest, digits.length);
    if (continues_number(digits, after))
        digits.length += leading_digits(after).length;

    *number = span_decimal(digits);
    *rest = span_from(*rest, digits.length);
    return true;
}

bool span_take_address(struct span *rest, uint64_t *address)
{
    struct span digits = *rest;
    if (!span_take(&digits, "0x"))
        return false;

    size_t length = 0;
    size_t last_gap = 0;
    while (length < ADDRESS_DIGITS && g_ascii_isxdigit(span_at(digits, length))) {
        length++;
        if (digits.gaps[length])
            last_gap = length;
        if (digits.gaps[length] == GAP_SPACE)
            break;
    }

    /* Digits that run on into a word, as in "add_one", belong to that word. */
    if (last_gap && g_ascii_isalnum(span_at(digits, length)))
        length = last_gap;

    *address = span_hex(span_part(digits, 0, length));
    *rest = span_from(digits, length);
    return true;
}

uint64_t span_hex(struct span digits)
{
    uint64_t number = 0;
    for (size_t i = 0; g_ascii_isxdigit(span_at(digits, i)); i++)
        number = number << 4 | g_ascii_xdigit_value(digits.text[i]);
    return number;
}

int span_decimal(struct span digits)
{
    int number = 0;
    for (size_t i = 0; i < NUMBER_DIGITS && g_ascii_isdigit(span_at(digits, i)); i++)
        number = number * 10 + g_ascii_digit_value(digits.text[i]);
    return number;
}
