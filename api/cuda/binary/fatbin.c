#include "api/cuda/binary/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include "api/cuda/binary/image.h"

enum {
    LARGEST_PTX = 256 << 20,
    LARGEST_EDITED = 1 << 30,
    ARCHITECTURES_OF_A_FAMILY = 10,
};

static size_t unpacked_size(const struct fatbin_entry *entry)
{
    return entry->flags & (FATBIN_LZ4 | FATBIN_ZSTD) ? entry->unpacked_size : entry->size;
}

/* A NUL follows it. NULL where it is damaged. */
static char *unpack(const char *payload, const struct fatbin_entry *entry)
{
    if (!(entry->flags & (FATBIN_LZ4 | FATBIN_ZSTD)))
        return memcpy(g_malloc0(entry->size + 1), payload, entry->size);
    if (entry->unpacked_size > LARGEST_PTX || entry->packed_size > MIN(entry->size, LARGEST_PTX))
        return NULL;

    g_autofree char *text = g_malloc0(entry->unpacked_size + 1);
    bool is_whole = entry->flags & FATBIN_ZSTD
                        ? !ZSTD_isError(ZSTD_decompress(text, entry->unpacked_size, payload,
                                                        entry->packed_size))
                        : LZ4_decompress_safe(payload, text, (int)entry->packed_size,
                                              (int)entry->unpacked_size) >= 0;
    return is_whole ? g_steal_pointer(&text) : NULL;
}

char *image_ptx(const char *image, size_t size)
{
    if (!image_has_ptx(image, size))
        return NULL;

    struct fatbin_entry entry;
    struct fatbin_entry newest = {0};
    const char *payload = NULL;
    for (size_t at = 0; fatbin_next(image, size, &at, &entry);) {
        if (entry.kind == FATBIN_PTX && entry.architecture >= newest.architecture) {
            newest = entry;
            payload = image + at + entry.header_size;
        }
    }
    return payload ? unpack(payload, &newest) : g_strndup(image, size);
}

GBytes *image_only_cubin(GBytes *image)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(image, &size);
    struct fatbin_entry entry;
    struct fatbin_entry only = {0};
    const char *payload = NULL;
    for (size_t at = 0; fatbin_next(bytes, size, &at, &entry);) {
        if (entry.kind != FATBIN_CUBIN || payload)
            return NULL;
        only = entry;
        payload = bytes + at + entry.header_size;
    }

    char *cubin = payload ? unpack(payload, &only) : NULL;
    return cubin ? g_bytes_new_take(cubin, unpacked_size(&only)) : NULL;
}

/* NULs end PTX, and keep the next entry aligned. */
static void append_entry(GByteArray *fatbin, const char *start, struct fatbin_entry entry,
                         GBytes *code)
{
    static const guint8 zeros[sizeof(uint64_t)];
    size_t size = g_bytes_get_size(code);
    size_t padding = sizeof zeros - size % sizeof zeros;
    entry.flags &= ~(uint64_t)(FATBIN_LZ4 | FATBIN_ZSTD);
    entry.size = size + padding;
    entry.unpacked_size = entry.packed_size = 0;

    g_byte_array_append(fatbin, (const guint8 *)&entry, sizeof entry);
    g_byte_array_append(fatbin, (const guint8 *)start + sizeof entry,
                        entry.header_size - sizeof entry);
    g_byte_array_append(fatbin, g_bytes_get_data(code, NULL), size);
    g_byte_array_append(fatbin, zeros, padding);
}

GBytes *image_edit_entries(GBytes *image, entry_editor *edit, const void *context)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(image, &size);
    struct fatbin_header header = {FATBIN_MAGIC, .version = 1, .header_size = sizeof header};
    g_autoptr(GByteArray) made =
        g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof header);

    bool is_edited = false;
    struct fatbin_entry entry;
    for (size_t at = 0; made->len <= LARGEST_EDITED && fatbin_next(bytes, size, &at, &entry);) {
        char *unpacked = unpack(bytes + at + entry.header_size, &entry);
        g_autoptr(GBytes) code =
            unpacked ? g_bytes_new_take(unpacked, unpacked_size(&entry)) : NULL;
        g_autoptr(GBytes) edited = code ? edit(code, context) : NULL;
        is_edited |= edited != NULL;
        if (edited)
            append_entry(made, bytes + at, entry, edited);
        else
            g_byte_array_append(made, (const guint8 *)bytes + at, entry.header_size + entry.size);
    }

    header.size = made->len - sizeof header;
    memcpy(made->data, &header, sizeof header);
    return is_edited ? g_byte_array_free_to_bytes(g_steal_pointer(&made)) : NULL;
}

GBytes *image_for_architecture(GBytes *image, unsigned architecture)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(image, &size);
    struct fatbin_header header = {FATBIN_MAGIC, .version = 1, .header_size = sizeof header};
    g_autoptr(GByteArray) kept =
        g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof header);

    struct fatbin_entry entry;
    for (size_t at = 0; fatbin_next(bytes, size, &at, &entry);) {
        bool can_run = entry.architecture / ARCHITECTURES_OF_A_FAMILY ==
                       architecture / ARCHITECTURES_OF_A_FAMILY;
        if (entry.kind != FATBIN_CUBIN || can_run)
            g_byte_array_append(kept, (const guint8 *)bytes + at, entry.header_size + entry.size);
    }

    header.size = kept->len - sizeof header;
    if (header.size == 0)
        return g_bytes_ref(image);
    memcpy(kept->data, &header, sizeof header);
    return g_byte_array_free_to_bytes(g_steal_pointer(&kept));
}

GBytes *image_last_cubin(GBytes *image)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(image, &size);
    if (size > strlen(CUBIN_MAGIC) && memcmp(bytes, CUBIN_MAGIC, strlen(CUBIN_MAGIC)) == 0)
        return g_bytes_ref(image);

    struct fatbin_entry entry;
    struct fatbin_entry last = {0};
    const char *payload = NULL;
    for (size_t at = 0; fatbin_next(bytes, size, &at, &entry);) {
        if (entry.kind == FATBIN_CUBIN) {
            last = entry;
            payload = bytes + at + entry.header_size;
        }
    }

    char *cubin = payload ? unpack(payload, &last) : NULL;
    return cubin ? g_bytes_new_take(cubin, unpacked_size(&last)) : NULL;
}
