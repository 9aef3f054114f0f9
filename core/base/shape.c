#include "core/base/shape.h"

#include <limits.h>

static void *member_of(const void *value, const struct field *field)
{
    return (char *)value + field->offset;
}

static void *item_of(const struct any_list *list, const struct shape *shape, size_t index)
{
    return (char *)list->items + index * shape->size;
}

static size_t scalar_size(enum field_type type)
{
    if (type == FIELD_BOOL)
        return sizeof(bool);
    if (type == FIELD_INT || type == FIELD_U32 || type == FIELD_ENUM)
        return sizeof(int);
    return sizeof(uint64_t);
}

void shape_visit_strings(const struct shape *shape, void *value, string_visitor *visit,
                         void *context)
{
    for (const struct field *field = shape->fields; field->name; field++) {
        void *member = member_of(value, field);
        if (field->type == FIELD_STRING && *(char **)member) {
            visit(member, context);
        } else if (field->type == FIELD_STRINGS) {
            FOR_EACH (string, *(struct string_list *)member)
                visit(string, context);
        } else if (field->type == FIELD_STRUCT) {
            shape_visit_strings(field->shape, member, visit, context);
        } else if (field->type == FIELD_LIST) {
            for (size_t i = 0; i < ((struct any_list *)member)->count; i++)
                shape_visit_strings(field->shape, item_of(member, field->shape, i), visit, context);
        }
    }
}

int name_index(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++) {
        if (strcmp(names[i], name) == 0)
            return i;
    }
    return -1;
}

/* ---- Writing */

json_t *strings_to_json(const struct string_list *strings)
{
    json_t *array = json_array();
    FOR_EACH (string, *strings)
        json_array_append_new(array, json_text(*string));
    return array;
}

json_t *shape_list_to_json(const struct shape *shape, const void *any, enum shape_detail detail)
{
    const struct any_list *list = any;
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, shape_to_json(shape, item_of(list, shape, i), detail));
    return array;
}

static json_t *field_to_json(const struct field *field, const void *member,
                             enum shape_detail detail)
{
    switch (field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)member);
    case FIELD_INT:
        return json_integer(*(const int *)member);
    case FIELD_U32:
        return json_integer(*(const uint32_t *)member);
    case FIELD_I64:
        return json_integer(*(const int64_t *)member);
    case FIELD_U64:
        return json_u64(*(const uint64_t *)member);
    case FIELD_ADDRESS:
        return json_address(*(const uint64_t *)member);
    case FIELD_DOUBLE:
        return json_real(*(const double *)member);
    case FIELD_STRING:
        return json_text(*(char *const *)member);
    case FIELD_STRINGS:
        return strings_to_json(member);
    case FIELD_ENUM:
        return json_string(field->names[*(const int *)member]);
    case FIELD_STRUCT:
        return shape_to_json(field->shape, member, detail);
    case FIELD_LIST:
        return shape_list_to_json(field->shape, member, detail);
    }
    g_assert_not_reached();
}

static bool is_set(const struct field *field, const void *member)
{
    static const uint64_t zero;

    if (field->type == FIELD_STRUCT || field->type == FIELD_ENUM)
        return true;
    if (field->type == FIELD_LIST || field->type == FIELD_STRINGS)
        return ((const struct any_list *)member)->count > 0;
    if (field->type == FIELD_STRING)
        return *(char *const *)member != NULL;
    return memcmp(member, &zero, scalar_size(field->type)) != 0;
}

json_t *shape_to_json(const struct shape *shape, const void *value, enum shape_detail detail)
{
    json_t *object = json_object();
    for (const struct field *field = shape->fields; field->name; field++) {
        const void *member = member_of(value, field);
        if (detail == EVERY_FIELD || is_set(field, member))
            json_object_set_new_nocheck(object, field->name, field_to_json(field, member, detail));
    }
    if (shape->finish_json)
        shape->finish_json(object, value);
    return object;
}

/* ---- Reading */

static bool is_integer_within(const json_t *json, json_int_t least, json_int_t most)
{
    json_int_t number = json_integer_value(json);
    return json_is_integer(json) && number >= least && number <= most;
}

static bool strings_from_json(const json_t *array, struct string_list *strings)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *string = json_string_value(json_array_get(array, i));
        if (!string)
            return false;
        *list_add(strings) = g_strdup(string);
    }
    return json_is_array(array);
}

bool field_read_plain(const struct field *field, const json_t *json, void *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)member = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_INT:
        *(int *)member = (int)json_integer_value(json);
        return is_integer_within(json, INT_MIN, INT_MAX);
    case FIELD_U32:
        *(uint32_t *)member = (uint32_t)json_integer_value(json);
        return is_integer_within(json, 0, UINT32_MAX);
    case FIELD_I64:
        *(int64_t *)member = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_U64:
    case FIELD_ADDRESS:
        return json_read_u64(json, member);
    case FIELD_DOUBLE:
        *(double *)member = json_number_value(json);
        return json_is_number(json);
    case FIELD_STRING:
        *(char **)member = g_strdup(json_string_value(json));
        return json_is_string(json);
    case FIELD_STRINGS:
        return strings_from_json(json, member);
    case FIELD_ENUM:
        *(int *)member = name_index(field->names, json_string_value(json));
        return *(int *)member >= 0;
    default:
        return false;
    }
}

static struct error *field_from_json(const struct field *field, const json_t *json, void *member)
{
    if (field->type == FIELD_STRUCT)
        return shape_from_json(field->shape, json, member);

    if (field->type == FIELD_LIST && json_is_array(json)) {
        struct any_list *list = member;
        for (size_t i = 0; i < json_array_size(json); i++) {
            void *item = list_grow(list, field->shape->size);
            TRY(shape_from_json(field->shape, json_array_get(json, i), item));
        }
        return NULL;
    }

    if (!field_read_plain(field, json, member))
        return error_new(ERROR_INVALID, "not a value that this field can have");
    return NULL;
}

struct error *shape_from_json(const struct shape *shape, const json_t *json, void *value)
{
    if (!json_is_object(json))
        return error_new(ERROR_INVALID, "not a JSON object");

    for (const struct field *field = shape->fields; field->name; field++) {
        const json_t *given = json_object_get(json, field->name);
        if (!given || json_is_null(given))
            continue;

        struct error *error = field_from_json(field, given, member_of(value, field));
        if (error) {
            shape_clear(shape, value);
            return error_wrap(error, "%s", field->name);
        }
    }
    if (shape->finish_value)
        shape->finish_value(value);
    return NULL;
}

/* ---- Copying and clearing */

static void copy_field(const struct field *field, void *to, const void *from)
{
    if (field->type == FIELD_STRING) {
        *(char **)to = g_strdup(*(char *const *)from);
    } else if (field->type == FIELD_STRINGS) {
        FOR_EACH (string, *(const struct string_list *)from)
            *list_add((struct string_list *)to) = g_strdup(*string);
    } else if (field->type == FIELD_STRUCT) {
        shape_copy(field->shape, to, from);
    } else if (field->type == FIELD_LIST) {
        const struct any_list *list = from;
        struct any_list *copy = to;
        for (size_t i = 0; i < list->count; i++) {
            void *item = list_grow(copy, field->shape->size);
            shape_copy(field->shape, item, item_of(list, field->shape, i));
        }
    } else {
        memcpy(to, from, scalar_size(field->type));
    }
}

void shape_copy(const struct shape *shape, void *zeroed, const void *value)
{
    for (const struct field *field = shape->fields; field->name; field++)
        copy_field(field, member_of(zeroed, field), member_of(value, field));
}

void field_clear(const struct field *field, void *member)
{
    if (field->type == FIELD_STRING) {
        g_clear_pointer((char **)member, g_free);
    } else if (field->type == FIELD_STRINGS) {
        string_list_clear(member);
    } else if (field->type == FIELD_STRUCT) {
        shape_clear(field->shape, member);
    } else if (field->type == FIELD_LIST) {
        struct any_list *list = member;
        for (size_t i = 0; i < list->count; i++)
            shape_clear(field->shape, item_of(list, field->shape, i));
        g_free(list->items);
        *list = (struct any_list){0};
    } else {
        memset(member, 0, scalar_size(field->type));
    }
}

void shape_clear(const struct shape *shape, void *value)
{
    for (const struct field *field = shape->fields; field->name; field++)
        field_clear(field, member_of(value, field));
}
