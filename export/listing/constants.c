#include "export/listing/constants.h"

#include "core/base/digest.h"
#include "export/text/quoting.h"

enum {
    ALWAYS_INLINE_BYTES = 128,
    LARGEST_INLINE_BYTES = 16 << 10,
    ALL_INLINE_BYTES = 64 << 10,
    FILE_ALIGNMENT = 16,
    FILE_NAME_DIGITS = 8,
};

#define INLINE SIZE_MAX /* in place of an offset */

void constants_begin(struct listing *listing)
{
    listing->constants = g_string_new(NULL);
    listing->data = g_byte_array_new();
    listing->constant_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing->constant_stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listing->data_offsets =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

void constants_end(struct listing *listing)
{
    side_files_clear(&listing->beside);
    g_string_free(listing->constants, TRUE);
    g_clear_pointer(&listing->data, g_byte_array_unref);
    g_hash_table_unref(listing->constant_names);
    g_hash_table_unref(listing->constant_stems);
    g_hash_table_unref(listing->data_offsets);
}

const char *constant_name(struct listing *listing, const char *stem, const char *form,
                          GBytes *bytes, bool *is_new)
{
    const char *key = listing_format(listing, "%s %s", form, digest_of_bytes(bytes).hex);
    char *name = g_hash_table_lookup(listing->constant_names, key);
    *is_new = !name;
    if (name)
        return name;

    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(listing->constant_stems, stem)) + 1;
    g_hash_table_insert(listing->constant_stems, g_strdup(stem), GUINT_TO_POINTER(count));

    name = count == 1 ? g_strdup(stem) : g_strdup_printf("%s%u", stem, count);
    g_hash_table_insert(listing->constant_names, g_strdup(key), name);
    return name;
}

static size_t find_room(struct listing *listing, GBytes *bytes)
{
    static const guint8 padding[FILE_ALIGNMENT];

    size_t size = g_bytes_get_size(bytes);
    if (size <= ALWAYS_INLINE_BYTES)
        return INLINE;
    if (size <= LARGEST_INLINE_BYTES && listing->inlined_bytes + size <= ALL_INLINE_BYTES) {
        listing->inlined_bytes += size;
        return INLINE;
    }

    if (listing->data->len + size > G_MAXINT && !listing->obstacle)
        listing->obstacle = error_new(ERROR_TOO_LARGE, "the report has over 2 GiB of data; cut it "
                                                       "down first with `crashtool minimize`");
    if (listing->obstacle)
        return 0;

    g_byte_array_append(listing->data, padding, -listing->data->len % FILE_ALIGNMENT);
    size_t offset = listing->data->len;
    g_byte_array_append(listing->data, g_bytes_get_data(bytes, NULL), size);
    return offset;
}

bool constant_goes_to_file(struct listing *listing, GBytes *bytes, size_t *offset)
{
    gpointer place = NULL;
    if (!g_hash_table_lookup_extended(listing->data_offsets, bytes, NULL, &place)) {
        place = GSIZE_TO_POINTER(find_room(listing, bytes));
        g_hash_table_insert(listing->data_offsets, g_bytes_ref(bytes), place);
    }

    *offset = GPOINTER_TO_SIZE(place);
    return *offset != INLINE;
}

const char *constants_file_name(struct listing *listing)
{
    struct digest digest = digest_of(listing->data->data, listing->data->len);
    return listing_format(listing, "repro-%.*s.data", FILE_NAME_DIGITS, digest.hex);
}

const char *constant_module_file(struct listing *listing, GBytes *binary, const char *suffix)
{
    struct side_file *file = &listing->beside.of[SIDE_MODULE];
    if (!file->name) {
        file->name =
            g_strdup_printf("repro-%.*s.%s", FILE_NAME_DIGITS, digest_of_bytes(binary).hex, suffix);
        file->contents = g_bytes_ref(binary);
    }
    return g_bytes_equal(file->contents, binary) ? file->name : NULL;
}

struct side_files constants_take_files(struct listing *listing)
{
    struct side_file *file = &listing->beside.of[SIDE_DATA];
    if (listing->data->len > 0) {
        file->name = g_strdup(constants_file_name(listing));
        file->contents = g_byte_array_free_to_bytes(g_steal_pointer(&listing->data));
    }
    return TAKE(listing->beside);
}

void constant_add_items(struct listing *listing, const struct string_list *items)
{
    size_t column = CODE_WIDTH;
    FOR_EACH (item, *items) {
        size_t width = strlen(*item) + strlen(" ,");
        if (column + width > CODE_WIDTH) {
            g_string_append(listing->constants, "\n   ");
            column = strlen("   ");
        }
        g_string_append_printf(listing->constants, " %s,", *item);
        column += width;
    }
    g_string_append_c(listing->constants, '\n');
}
