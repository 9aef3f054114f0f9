#include "core/trace/value.h"

const char *const exactness_names[] = {"exact", "inexact", "read-late", "missing", NULL};

struct value value_number(uint64_t number)
{
    return (struct value){.kind = VALUE_NUMBER, .number = number};
}

struct value value_object(uint32_t object)
{
    return (struct value){.kind = VALUE_OBJECT, .object = object};
}

struct value value_wild(uint64_t address)
{
    return (struct value){.kind = VALUE_WILD, .number = address};
}

struct value value_output(void)
{
    return (struct value){.kind = VALUE_OUTPUT};
}

struct value value_bytes(const void *data, size_t size)
{
    return (struct value){.kind = VALUE_BYTES, .bytes = g_bytes_new(data, size)};
}

struct value value_string(const char *string)
{
    return string ? value_bytes(string, strlen(string)) : (struct value){0};
}

struct value value_sizes(const uint64_t *sizes, size_t count)
{
    struct value list = {.kind = VALUE_LIST};
    for (size_t i = 0; i < count; i++)
        value_append(&list, value_number(sizes[i]));
    return list;
}

struct value value_pointer(uint32_t region, uint64_t offset, uint64_t size, GBytes *contents)
{
    return (struct value){
        .kind = VALUE_POINTER,
        .object = region,
        .number = offset,
        .size = size,
        .bytes = contents ? g_bytes_ref(contents) : NULL,
    };
}

void value_append(struct value *list, struct value item)
{
    list->kind = VALUE_LIST;
    *list_add(&list->list) = item;
}

void value_replace(struct value *target, struct value value)
{
    value_clear(target);
    *target = value;
}

struct value value_copy(const struct value *value)
{
    struct value copy = *value;
    if (copy.bytes)
        g_bytes_ref(copy.bytes);

    memset(&copy.list, 0, sizeof copy.list);
    FOR_EACH (item, value->list)
        *list_add(&copy.list) = value_copy(item);
    return copy;
}

static bool bytes_equal(const struct value *a, const struct value *b)
{
    if (value_byte_count(a) != value_byte_count(b))
        return false;
    return value_byte_count(a) == 0 || a->bytes == b->bytes || g_bytes_equal(a->bytes, b->bytes);
}

bool value_equal(const struct value *a, const struct value *b)
{
    if (a->kind != b->kind || a->exactness != b->exactness || a->object != b->object ||
        a->number != b->number || a->size != b->size || a->is_fed != b->is_fed ||
        a->list.count != b->list.count)
        return false;

    for (size_t i = 0; i < a->list.count; i++) {
        if (!value_equal(&a->list.items[i], &b->list.items[i]))
            return false;
    }
    return bytes_equal(a, b);
}

void value_clear(struct value *value)
{
    FOR_EACH (item, value->list)
        value_clear(item);
    g_free(value->list.items);
    g_bytes_unref(value->bytes);
    *value = (struct value){0};
}

const struct value *value_item(const struct value *list, size_t index)
{
    static const struct value none;
    return index < list->list.count ? &list->list.items[index] : &none;
}

size_t value_byte_count(const struct value *value)
{
    return value->bytes ? g_bytes_get_size(value->bytes) : 0;
}

char *value_text(const struct value *value)
{
    if (value->kind != VALUE_BYTES)
        return NULL;
    if (value_byte_count(value) == 0)
        return g_strdup("");
    return g_strndup(g_bytes_get_data(value->bytes, NULL), value_byte_count(value));
}
