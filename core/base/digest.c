#include "core/base/digest.h"

#include <nettle/base16.h>
#include <unistd.h>

struct digest digest_of(const void *data, size_t size)
{
    struct sha256_ctx state;
    sha256_init(&state);
    if (size > 0)
        sha256_update(&state, size, data);
    return digest_finish(&state);
}

struct digest digest_finish(struct sha256_ctx *state)
{
    uint8_t sum[SHA256_DIGEST_SIZE];
    sha256_digest(state, sizeof sum, sum);

    struct digest digest = {0};
    base16_encode_update(digest.hex, sizeof sum, sum);
    return digest;
}

struct digest digest_of_bytes(GBytes *bytes)
{
    return digest_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

char *id_from_text(const char *text)
{
    struct digest digest = digest_of(text, strlen(text));
    return g_strndup(digest.hex, ID_LENGTH);
}

bool id_is_valid(const char *id)
{
    return id && strlen(id) == ID_LENGTH && strspn(id, "0123456789abcdef") == ID_LENGTH;
}

char *random_hex(size_t length)
{
    uint8_t noise[SHA256_DIGEST_SIZE];
    if (getentropy(noise, sizeof noise) < 0)
        g_error("the kernel gives no random numbers");

    struct digest digest = digest_of(noise, sizeof noise);
    return g_strndup(digest.hex, length);
}
