#include "db/pool.h"

struct db_pool {
    GAsyncQueue *idle;
};

static void close_connection(void *db)
{
    db_free(db);
}

struct error *db_pool_open(int size, struct db_pool **opened)
{
    AUTO(db_pool) pool = g_new0(struct db_pool, 1);
    pool->idle = g_async_queue_new_full(close_connection);

    for (int i = 0; i < size; i++) {
        struct db *db = NULL;
        TRY(db_open_home(&db));
        db_pool_give_back(pool, db);
    }

    *opened = g_steal_pointer(&pool);
    return NULL;
}

void db_pool_free(struct db_pool *pool)
{
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

struct db *db_pool_take(struct db_pool *pool)
{
    return g_async_queue_pop(pool->idle);
}

/* The last one used is taken next, as its cache is the warmest. */
void db_pool_give_back(struct db_pool *pool, struct db *db)
{
    g_async_queue_push_front(pool->idle, db);
}
