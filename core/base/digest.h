/* SHA-256, as the hexadecimal text that names blobs, buckets and tokens. */
#pragma once

#include <nettle/sha2.h>

#include "core/base/scope.h"

enum {
    DIGEST_LENGTH = 64,
    ID_LENGTH = 12, /* of a report's or a bucket's id */
};

struct digest {
    char hex[DIGEST_LENGTH + 1];
};

struct digest digest_of(const void *data, size_t size);
struct digest digest_of_bytes(GBytes *bytes);

/* For data that came in pieces, through Nettle's sha256_init() and sha256_update(). */
struct digest digest_finish(struct sha256_ctx *state);

/* The start of the text's digest; the caller frees it. */
char *id_from_text(const char *text);
bool id_is_valid(const char *id);

/* `length` unpredictable hexadecimal digits, DIGEST_LENGTH at most; the caller frees them. */
char *random_hex(size_t length);
