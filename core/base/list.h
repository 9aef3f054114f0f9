/* Typed, growable arrays. An all-zero list is empty; g_free(list.items) frees one. */
#pragma once

#include "core/base/scope.h"

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* The layout of every list, for code that handles any. */
struct any_list {
    void *items;
    size_t count;
};

/* Appends a zeroed item and points to it. Earlier pointers into the list become stale. */
#define list_add(list) ((typeof((list)->items))list_grow(list, sizeof *(list)->items))

/* Closes the gap left by an item that the caller has cleared. */
#define list_remove(list, index)                                                                   \
    list_close_gap((list)->items, &(list)->count, sizeof *(list)->items, index)

/* `item` points to each item in turn. */
#define FOR_EACH(item, list)                                                                       \
    for (typeof(*(list).items) *item = (list).items; item && item < (list).items + (list).count;   \
         item++)

/* The capacity follows from the count, so `items` must only ever be allocated by list_add(). */
__attribute__((returns_nonnull)) void *list_grow(void *list, size_t item_size);
void list_close_gap(void *items, size_t *count, size_t item_size, size_t index);

/* Owns its strings. */
struct string_list {
    char **items;
    size_t count;
};

void string_list_add(struct string_list *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool string_list_has(const struct string_list *list, const char *string);
void string_list_clear(struct string_list *list);

/* "a, b and c". The caller frees it. */
char *string_list_in_prose(const struct string_list *list);
