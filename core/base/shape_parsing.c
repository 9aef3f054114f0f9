#include "core/base/shape_parsing.h"

#include <yajl/yajl_parse.h>

typedef struct yajl_handle_t Yajl;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Yajl, yajl_free)

/* An object that is being read. */
struct level {
    const struct shape *shape;
    void *value;
    const struct field *field; /* of the last key; NULL where the shape has none */
    bool is_in_array;          /* of that field */
};

struct parsing {
    struct level outermost;
    LIST_OF(struct level) levels;
    size_t ignored_depth; /* of the objects and arrays that are open under an unknown key */
    struct error *error;
};

static bool is_named(const char *name, const unsigned char *key, size_t length)
{
    return strnlen(name, length + 1) == length && memcmp(name, key, length) == 0;
}

/* ---- Reading a shape. A callback returns whether to go on. */

static struct level *innermost(struct parsing *parsing)
{
    return parsing->levels.count ? &parsing->levels.items[parsing->levels.count - 1] : NULL;
}

static void *member_at(const struct level *level)
{
    return (char *)level->value + level->field->offset;
}

static bool is_ignoring(struct parsing *parsing)
{
    const struct level *level = innermost(parsing);
    return parsing->ignored_depth > 0 || (level && !level->field);
}

static int refuse(struct parsing *parsing)
{
    parsing->error =
        error_new(ERROR_INVALID, parsing->levels.count ? "not a value that this field can have"
                                                       : "not a JSON object");
    for (size_t i = parsing->levels.count; i-- > 0;)
        parsing->error = error_wrap(parsing->error, "%s", parsing->levels.items[i].field->name);
    return false;
}

static int check_text(struct parsing *parsing, const unsigned char *bytes, size_t length)
{
    if (!g_utf8_validate_len((const char *)bytes, length, NULL))
        parsing->error = error_new(ERROR_INVALID, "not valid JSON: a string is not UTF-8 text");
    return !parsing->error;
}

/* Takes over `made`. */
static int take_scalar(struct parsing *parsing, json_t *made)
{
    AUTO_JSON json = made;
    const struct level *level = innermost(parsing);
    if (is_ignoring(parsing))
        return true;
    if (!level || level->is_in_array)
        return refuse(parsing);

    return json_is_null(json) || field_read_plain(level->field, json, member_at(level)) ||
           refuse(parsing);
}

static int on_null(void *parsing)
{
    return take_scalar(parsing, json_null());
}

static int on_boolean(void *parsing, int value)
{
    return take_scalar(parsing, json_boolean(value));
}

static int on_integer(void *parsing, long long value)
{
    return take_scalar(parsing, json_integer(value));
}

static int on_real(void *parsing, double value)
{
    return take_scalar(parsing, json_real(value));
}

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
    struct parsing *parsing = context;
    const struct level *level = innermost(parsing);
    const char *text = (const char *)bytes;
    if (!check_text(parsing, bytes, length))
        return false;
    if (is_ignoring(parsing))
        return true;
    if (!level)
        return refuse(parsing);

    if (level->field->type == FIELD_STRING)
        *(char **)member_at(level) = g_strndup(text, length);
    else if (level->field->type == FIELD_STRINGS && level->is_in_array)
        *list_add((struct string_list *)member_at(level)) = g_strndup(text, length);
    else
        return take_scalar(parsing, json_stringn_nocheck(text, length));
    return true;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    struct parsing *parsing = context;
    if (parsing->ignored_depth > 0)
        return check_text(parsing, key, length);

    struct level *level = innermost(parsing);
    const struct field *field = level->shape->fields;
    while (field->name && (field->name[0] != (char)*key || !is_named(field->name, key, length)))
        field++;
    level->field = field->name ? field : NULL;
    if (!level->field)
        return check_text(parsing, key, length);

    /* Of two equal keys the later counts. */
    field_clear(field, member_at(level));
    return true;
}

static int on_object(void *context)
{
    struct parsing *parsing = context;
    if (is_ignoring(parsing)) {
        parsing->ignored_depth++;
        return true;
    }

    const struct level *level = innermost(parsing);
    struct level inner = parsing->outermost;
    if (level) {
        const struct shape *shape = level->field->shape;
        if (level->field->type != (level->is_in_array ? FIELD_LIST : FIELD_STRUCT))
            return refuse(parsing);

        inner.shape = shape;
        inner.value =
            level->is_in_array ? list_grow(member_at(level), shape->size) : member_at(level);
    }
    *list_add(&parsing->levels) = inner;
    return true;
}

static int on_object_end(void *context)
{
    struct parsing *parsing = context;
    if (parsing->ignored_depth > 0) {
        parsing->ignored_depth--;
        return true;
    }

    const struct level *level = innermost(parsing);
    if (level->shape->finish_value)
        level->shape->finish_value(level->value);
    parsing->levels.count--;
    return true;
}

static int on_array(void *context)
{
    struct parsing *parsing = context;
    if (is_ignoring(parsing)) {
        parsing->ignored_depth++;
        return true;
    }

    struct level *level = innermost(parsing);
    if (!level || level->is_in_array ||
        (level->field->type != FIELD_LIST && level->field->type != FIELD_STRINGS))
        return refuse(parsing);
    level->is_in_array = true;
    return true;
}

static int on_array_end(void *context)
{
    struct parsing *parsing = context;
    if (parsing->ignored_depth > 0)
        parsing->ignored_depth--;
    else
        innermost(parsing)->is_in_array = false;
    return true;
}

static struct error *syntax_error(Yajl *parser)
{
    unsigned char *problem = yajl_get_error(parser, false, NULL, 0);
    struct error *error =
        error_new(ERROR_INVALID, "not valid JSON: %s", g_strchomp((char *)problem));
    yajl_free_error(parser, problem);
    return error;
}

struct error *shape_parse(const struct shape *shape, const char *text, size_t size, void *value)
{
    static const yajl_callbacks callbacks = {
        on_null,   on_boolean, on_integer,    on_real,  NULL,         on_string,
        on_object, on_key,     on_object_end, on_array, on_array_end,
    };
    struct parsing parsing = {.outermost = {.shape = shape, .value = value}};
    g_autoptr(Yajl) parser = yajl_alloc(&callbacks, NULL, &parsing);

    /* Its check is slow, and lets some through, so check_text() takes its place. */
    yajl_config(parser, yajl_dont_validate_strings, true);
    bool is_read = yajl_parse(parser, (const unsigned char *)text, size) == yajl_status_ok &&
                   yajl_complete_parse(parser) == yajl_status_ok;
    g_free(parsing.levels.items);
    if (is_read)
        return NULL;

    shape_clear(shape, value);
    return parsing.error ?: syntax_error(parser);
}

/* ---- Peeking */

struct peek {
    const char *key;
    size_t depth;
    bool is_at_key;
    int64_t found;
};

static int peek_at_key(void *context, const unsigned char *key, size_t length)
{
    struct peek *peek = context;
    peek->is_at_key = peek->depth == 1 && is_named(peek->key, key, length);
    return true;
}

static int peek_at_integer(void *context, long long value)
{
    struct peek *peek = context;
    if (!peek->is_at_key || peek->depth != 1)
        return true;

    peek->found = value;
    return false;
}

static int peek_deeper(void *peek)
{
    ((struct peek *)peek)->depth++;
    return true;
}

static int peek_shallower(void *peek)
{
    ((struct peek *)peek)->depth--;
    return true;
}

int64_t json_peek_integer(const char *text, size_t size, const char *key)
{
    static const yajl_callbacks callbacks = {
        .yajl_integer = peek_at_integer,
        .yajl_map_key = peek_at_key,
        .yajl_start_map = peek_deeper,
        .yajl_start_array = peek_deeper,
        .yajl_end_map = peek_shallower,
        .yajl_end_array = peek_shallower,
    };
    struct peek peek = {.key = key};
    g_autoptr(Yajl) parser = yajl_alloc(&callbacks, NULL, &peek);
    yajl_parse(parser, (const unsigned char *)text, size);
    return peek.found;
}
