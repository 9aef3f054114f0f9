/* Byte strings, compressed and keyed by SHA-256. One lasts while some report uses it. */
#pragma once

#include "core/base/digest.h"
#include "core/trace/codec.h"
#include "db/db.h"

#define USED_BY_REPORT "report"
#define USED_BY_REPRODUCER "reproducer"

struct blob_user {
    int64_t report; /* its number */
    const char *role;
};

/* These two belong in a transaction. */
MUST_CHECK struct error *blob_store(struct db *db, struct blob_user user, const char *digest,
                                    GBytes *bytes);
MUST_CHECK struct error *blob_store_trace(struct db *db, struct blob_user user,
                                          const char *lines_digest,
                                          const struct packed_trace *packed);

/* The steps of blob_store(), for a blob that is never whole in memory. Parts count from 0. */
MUST_CHECK struct error *blob_compress_part(const void *data, size_t size, GBytes **compressed);
MUST_CHECK struct error *blob_use(struct db *db, struct blob_user user, const char *digest,
                                  bool *is_stored);
MUST_CHECK struct error *blob_store_part(struct db *db, const char *digest, size_t part,
                                         GBytes *compressed);

MUST_CHECK struct error *blob_load(struct db *db, const char *digest, GBytes **bytes);
MUST_CHECK struct error *blob_load_trace(struct db *db, struct blob_user user,
                                         const char *lines_digest, struct trace **trace);
