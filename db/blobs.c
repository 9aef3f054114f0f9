#include "db/blobs.h"

#include <zstd.h>

#include "db/statement.h"

enum {
    PART_SIZE = 16 << 20,
    COMPRESSION_LEVEL = 1,
};

static void free_compressor(void *compressor)
{
    ZSTD_freeCCtx(compressor);
}

/* Setting one up costs as much as compressing a small blob. NULL where memory is short. */
static ZSTD_CCtx *compressor_of_thread(void)
{
    static GPrivate compressor = G_PRIVATE_INIT(free_compressor);
    if (!g_private_get(&compressor))
        g_private_set(&compressor, ZSTD_createCCtx());
    return g_private_get(&compressor);
}

struct error *blob_compress_part(const void *data, size_t size, GBytes **compressed)
{
    ZSTD_CCtx *compressor = compressor_of_thread();
    if (!compressor)
        return error_new(ERROR_FAILED, "there is not enough memory to compress");

    size_t capacity = ZSTD_compressBound(size);
    g_autofree char *buffer = g_malloc(capacity);
    size_t used = ZSTD_compressCCtx(compressor, buffer, capacity, data, size, COMPRESSION_LEVEL);
    if (ZSTD_isError(used))
        return error_new(ERROR_FAILED, "cannot compress: %s", ZSTD_getErrorName(used));

    *compressed = g_bytes_new_take(g_steal_pointer(&buffer), used);
    return NULL;
}

struct error *blob_store_part(struct db *db, const char *digest, size_t part, GBytes *compressed)
{
    return sql_run(db, "INSERT INTO blobs VALUES (?1, ?2, ?3)",
                   VALUES(TEXT(digest), INTEGER(part), BLOB(compressed)));
}

struct error *blob_use(struct db *db, struct blob_user user, const char *digest, bool *is_stored)
{
    TRY(sql_run(db, "INSERT OR IGNORE INTO blob_uses VALUES (?1, ?2, ?3)",
                VALUES(INTEGER(user.report), TEXT(user.role), TEXT(digest))));

    return sql_bool(db, "SELECT 1 FROM blobs WHERE digest = ?1 LIMIT 1", VALUES(TEXT(digest)),
                    is_stored);
}

struct error *blob_store(struct db *db, struct blob_user user, const char *digest, GBytes *bytes)
{
    bool is_stored = false;
    TRY(blob_use(db, user, digest, &is_stored));

    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t done = 0; !is_stored && done < size; done += PART_SIZE) {
        g_autoptr(GBytes) part = NULL;
        TRY(blob_compress_part(data + done, MIN(size - done, PART_SIZE), &part));
        TRY(blob_store_part(db, digest, done / PART_SIZE, part));
    }
    return NULL;
}

struct error *blob_store_trace(struct db *db, struct blob_user user, const char *lines_digest,
                               const struct packed_trace *packed)
{
    GHashTableIter blobs;
    void *digest;
    void *blob;
    g_hash_table_iter_init(&blobs, packed->blobs);
    while (g_hash_table_iter_next(&blobs, &digest, &blob))
        TRY(blob_store(db, user, digest, blob));

    return blob_store(db, user, lines_digest, packed->lines);
}

static struct error *damaged(void)
{
    return error_new(ERROR_INVALID, "its stored data is damaged");
}

static struct error *read_part(sqlite3_stmt *row, void *context)
{
    GString *whole = context;
    const void *compressed = sqlite3_column_blob(row, 0);
    size_t length = (size_t)sqlite3_column_bytes(row, 0);

    unsigned long long size = ZSTD_getFrameContentSize(compressed, length);
    if (size > PART_SIZE)
        return damaged();

    size_t start = whole->len;
    g_string_set_size(whole, start + size);
    return ZSTD_decompress(whole->str + start, size, compressed, length) == size ? NULL : damaged();
}

struct error *blob_load(struct db *db, const char *digest, GBytes **bytes)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    TRY(sql_query(db, "SELECT data FROM blobs WHERE digest = ?1 ORDER BY part",
                  VALUES(TEXT(digest)), read_part, whole));

    struct digest found = digest_of(whole->str, whole->len);
    if (g_strcmp0(found.hex, digest) != 0)
        return damaged();

    *bytes = g_string_free_to_bytes(g_steal_pointer(&whole));
    return NULL;
}

struct error *blob_load_trace(struct db *db, struct blob_user user, const char *lines_digest,
                              struct trace **trace)
{
    SCOPED(string_list) digests = {0};
    TRY(sql_texts(db, "SELECT digest FROM blob_uses WHERE report = ?1 AND role = ?2",
                  VALUES(INTEGER(user.report), TEXT(user.role)), &digests));

    SCOPED(packed_trace) packed = {.blobs = blob_table_new()};
    FOR_EACH (digest, digests) {
        GBytes *blob = NULL;
        TRY(blob_load(db, *digest, &blob));
        g_hash_table_replace(packed.blobs, g_strdup(*digest), blob);
    }

    GBytes *lines = lines_digest ? g_hash_table_lookup(packed.blobs, lines_digest) : NULL;
    if (!lines)
        return damaged();
    packed.lines = g_bytes_ref(lines);
    return trace_unpack(&packed, trace);
}
