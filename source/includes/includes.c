#include "source/includes/includes.h"

#include <stdio.h>

#include "core/trace/option_scanner.h"
#include "source/includes/macros.h"

enum {
    LARGEST_HEADER = 8 << 20,
    LARGEST_TOTAL = 32 << 20,
    DEEPEST_NESTING = 16,
    TRACKED_CONDITIONS = 64,
    LONGEST_PATH = 1024,
};

struct search {
    struct slice embedded;
    struct pack folders;
    struct pack macros;
    struct pack scanned; /* paths */
    struct pack *headers;
    int depth;
};

/*
 * Conditions choose among the definitions of a macro; all includes are followed regardless. Only
 * whether a macro is defined is known here. Any other condition is taken to hold.
 */
struct conditions {
    int depth;
    uint64_t skipped; /* a bit for each level whose present branch is not taken */
    uint64_t taken;   /* and for each that has had its branch */
};

static bool pack_has(struct slice pack, struct slice wanted)
{
    for (struct slice string; pack_next(&pack, &string);) {
        if (slice_equal(string, wanted))
            return true;
    }
    return false;
}

/* ---- Options */

static void define_option(struct pack *macros, struct slice option)
{
    SCOPED_PACK definition = {0};
    bool has_value = false;
    for (size_t i = 0; i < option.size; i++) {
        bool splits = !has_value && option.bytes[i] == '=';
        has_value |= splits;
        if (option.bytes[i] != '\\')
            pack_append(&definition, splits ? " " : &option.bytes[i], 1);
    }
    macros_define(macros, pack_slice(&definition));
}

static struct slice unquoted(struct slice text)
{
    if (text.size >= 2 && strchr("\"'<", text.bytes[0]))
        return (struct slice){text.bytes + 1, text.size - 2};
    return text;
}

static void read_options(struct search *search, struct slice options)
{
    const char *at = options.bytes;
    for (struct build_option option; option_next(&at, options.bytes + options.size, &option);) {
        struct slice value = unquoted((struct slice){option.value, option.value_size});
        if (option.letter == 'I')
            pack_add(&search->folders, value.bytes, value.size);
        else if (option.letter == 'D')
            define_option(&search->macros, value);
    }
    pack_add_text(&search->folders, ".");
}

/* ---- Files */

static bool try_folder(struct slice folder, struct slice name, char *path, struct pack *text)
{
    if (name.bytes[0] == '/' || slice_equal(folder, slice_of(".")))
        folder.size = 0;

    int length = snprintf(path, LONGEST_PATH, "%.*s%s%.*s", (int)folder.size, folder.bytes,
                          folder.size > 0 ? "/" : "", (int)name.size, name.bytes);
    return length < LONGEST_PATH && pack_append_file(text, path, LARGEST_HEADER);
}

static bool find_file(const struct search *search, const char *includer, struct slice name,
                      char *path, struct pack *text)
{
    const char *slash = includer ? strrchr(includer, '/') : NULL;
    struct slice beside = slash ? (struct slice){includer, slash - includer} : slice_of(".");
    if (includer && try_folder(beside, name, path, text))
        return true;

    struct slice folders = pack_slice(&search->folders);
    for (struct slice folder; pack_next(&folders, &folder);) {
        if (try_folder(folder, name, path, text))
            return true;
    }
    return false;
}

static void scan(struct search *search, const char *path, struct slice text);

static void follow(struct search *search, const char *includer, struct slice operand)
{
    SCOPED_PACK computed = {0};
    struct slice name = unquoted(operand);
    if (name.size == operand.size) {
        macros_expand_name(&search->macros, operand, &computed);
        name = pack_slice(&computed);
    }

    char path[LONGEST_PATH];
    SCOPED_PACK text = {0};
    if (name.size == 0 || pack_has(search->embedded, name) ||
        search->headers->size > LARGEST_TOTAL || !find_file(search, includer, name, path, &text))
        return;

    pack_add_text(search->headers, includer);
    pack_add(search->headers, operand.bytes, operand.size);
    pack_add_text(search->headers, path);
    pack_add(search->headers, text.bytes, text.size);

    if (search->depth < DEEPEST_NESTING &&
        !pack_has(pack_slice(&search->scanned), slice_of(path))) {
        pack_add_text(&search->scanned, path);
        search->depth++;
        scan(search, path, pack_slice(&text));
        search->depth--;
    }
}

/* ---- Directives */

static bool is_defined(const struct search *search, struct slice text)
{
    text = slice_trim(text);
    slice_take_prefix(&text, "(");
    text = slice_trim(text);
    return macros_find(&search->macros, slice_take_word(&text)).bytes != NULL;
}

static bool holds(const struct search *search, struct slice keyword, struct slice operand)
{
    if (slice_equal(keyword, slice_of("ifdef")))
        return is_defined(search, operand);
    if (slice_equal(keyword, slice_of("ifndef")))
        return !is_defined(search, operand);
    if (operand.size > 0 && memchr(operand.bytes, '|', operand.size))
        return true;
    if (slice_take_prefix(&operand, "defined"))
        return is_defined(search, operand);
    if (slice_take_prefix(&operand, "!defined"))
        return !is_defined(search, operand);
    return !slice_equal(operand, slice_of("0"));
}

static void step_conditions(const struct search *search, struct conditions *conditions,
                            struct slice keyword, struct slice operand)
{
    struct slice rest = keyword;
    bool opens = slice_take_prefix(&rest, "if");
    bool closes = slice_equal(keyword, slice_of("endif"));
    if (!opens && ((!closes && !slice_take_prefix(&rest, "el")) || conditions->depth == 0))
        return;

    conditions->depth += opens;
    uint64_t bit = UINT64_C(1) << conditions->depth % TRACKED_CONDITIONS;
    conditions->skipped &= ~bit;

    if (closes) {
        conditions->taken &= ~bit;
        conditions->depth--;
    } else if (!(conditions->taken & bit) && holds(search, keyword, operand)) {
        conditions->taken |= bit;
    } else {
        conditions->skipped |= bit;
    }
}

/* Without blanks around it, and without a comment after it. */
static struct slice operand_of(struct slice rest)
{
    bool quoted = false;
    for (size_t at = 0; at + 1 < rest.size; at++) {
        quoted ^= rest.bytes[at] == '"';
        if (!quoted && rest.bytes[at] == '/' && strchr("/*", rest.bytes[at + 1]))
            rest.size = at;
    }
    return slice_trim(rest);
}

static void scan(struct search *search, const char *path, struct slice text)
{
    struct conditions conditions = {0};
    while (text.size > 0) {
        const char *end = memchr(text.bytes, '\n', text.size);
        struct slice line =
            slice_trim(slice_take(&text, end ? (size_t)(end + 1 - text.bytes) : text.size));
        if (!slice_take_prefix(&line, "#"))
            continue;

        line = slice_trim(line);
        struct slice keyword = slice_take_word(&line);
        struct slice operand = operand_of(line);

        if (slice_equal(keyword, slice_of("include")))
            follow(search, path, operand);
        else if (slice_equal(keyword, slice_of("define")) && !conditions.skipped)
            macros_define(&search->macros, operand);
        else if (slice_equal(keyword, slice_of("undef")) && !conditions.skipped)
            macros_undefine(&search->macros, operand);
        else
            step_conditions(search, &conditions, keyword, operand);
    }
}

void includes_gather(struct slice source, struct slice options, struct slice embedded,
                     struct pack *headers)
{
    if (source.size == 0 || !memmem(source.bytes, source.size, "include", strlen("include")))
        return;

    struct search search = {.embedded = embedded, .headers = headers};
    read_options(&search, options.bytes ? options : slice_of(""));
    scan(&search, NULL, source);

    pack_clear(&search.folders);
    pack_clear(&search.macros);
    pack_clear(&search.scanned);
}
