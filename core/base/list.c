#include "core/base/list.h"

void *list_grow(void *any, size_t item_size)
{
    struct any_list *list = any;
    bool is_full = (list->count & (list->count - 1)) == 0;
    if (is_full)
        list->items = g_realloc_n(list->items, MAX(list->count * 2, 1), item_size);

    char *item = (char *)list->items + list->count * item_size;
    list->count++;
    return memset(item, 0, item_size);
}

void list_close_gap(void *items, size_t *count, size_t item_size, size_t index)
{
    char *gap = (char *)items + index * item_size;
    --*count;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}

void string_list_add(struct string_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    *list_add(list) = string;
}

bool string_list_has(const struct string_list *list, const char *string)
{
    FOR_EACH (item, *list) {
        if (g_strcmp0(*item, string) == 0)
            return true;
    }
    return false;
}

void string_list_clear(struct string_list *list)
{
    FOR_EACH (item, *list)
        g_free(*item);
    g_free(list->items);
    *list = (struct string_list){0};
}

char *string_list_in_prose(const struct string_list *list)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < list->count ? ", " : " and ");
        g_string_append(text, list->items[i]);
    }
    return g_string_free(text, FALSE);
}
