#include "server/known_tokens.h"

#include "core/base/digest.h"
#include "core/base/scope.h"

void known_tokens_clear(struct known_tokens *known)
{
    g_clear_pointer(&known->secrets, g_hash_table_unref);
}

static GHashTable *current_secrets(struct known_tokens *known)
{
    gint64 now = g_get_monotonic_time();
    if (now >= known->expires) {
        known_tokens_clear(known);
        known->secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        known->expires = now + G_USEC_PER_SEC;
    }
    return known->secrets;
}

void known_tokens_add(struct known_tokens *known, const char *secret)
{
    struct digest digest = digest_of(secret, strlen(secret));
    LOCK_SCOPE(&known->lock);
    g_hash_table_add(current_secrets(known), g_strdup(digest.hex));
}

bool known_tokens_have(struct known_tokens *known, const char *secret)
{
    struct digest digest = digest_of(secret, strlen(secret));
    LOCK_SCOPE(&known->lock);
    return g_hash_table_contains(current_secrets(known), digest.hex);
}
