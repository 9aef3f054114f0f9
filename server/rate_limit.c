#include "server/rate_limit.h"

#define MINUTE ((gint64)60 * G_USEC_PER_SEC)

struct client {
    uint64_t key;
    gint64 paid_until; /* when its requests so far would have ended at the even pace */
};

struct rate_limit {
    GMutex lock;
    gint64 interval;
    gint64 next_cleanup;
    GHashTable *clients;
};

struct rate_limit *rate_limit_new(int per_minute)
{
    struct rate_limit *limit = g_new0(struct rate_limit, 1);
    g_mutex_init(&limit->lock);
    limit->interval = MINUTE / per_minute;
    limit->clients = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return limit;
}

void rate_limit_free(struct rate_limit *limit)
{
    g_hash_table_unref(limit->clients);
    g_mutex_clear(&limit->lock);
    g_free(limit);
}

static gboolean owes_nothing(void *client, void *value G_GNUC_UNUSED, void *now)
{
    return ((struct client *)client)->paid_until <= *(gint64 *)now;
}

static struct client *find_client(struct rate_limit *limit, uint64_t key, gint64 now)
{
    if (now >= limit->next_cleanup) {
        g_hash_table_foreach_remove(limit->clients, owes_nothing, &now);
        limit->next_cleanup = now + MINUTE;
    }

    struct client *client = g_hash_table_lookup(limit->clients, &key);
    if (!client) {
        client = g_new0(struct client, 1);
        client->key = key;
        g_hash_table_add(limit->clients, client);
    }
    return client;
}

int rate_limit_admit(struct rate_limit *limit, uint64_t key, gint64 now)
{
    LOCK_SCOPE(&limit->lock);
    struct client *client = find_client(limit, key, now);

    gint64 paid_until = MAX(client->paid_until, now) + limit->interval;
    gint64 excess = paid_until - now - MINUTE;
    if (excess > 0)
        return (int)((excess + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC);

    client->paid_until = paid_until;
    return 0;
}
