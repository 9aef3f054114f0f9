#include "core/base/thread_pool.h"

struct member {
    struct thread_pool *pool;
    int index;
    GThread *thread;
};

struct thread_pool {
    int size;
    struct member *members;

    GMutex lock;
    GCond changed;
    thread_pool_job *work;
    void *context;
    int count;
    int started;
    int done;
    bool is_stopping;
};

/* With the lock held, which it lets go during the work. */
static void do_next_job(struct thread_pool *pool, int thread_index)
{
    int job = pool->started++;
    g_mutex_unlock(&pool->lock);
    pool->work(pool->context, job, thread_index);
    g_mutex_lock(&pool->lock);

    pool->done++;
    g_cond_broadcast(&pool->changed);
}

static void *serve(void *data)
{
    struct member *member = data;
    struct thread_pool *pool = member->pool;

    LOCK_SCOPE(&pool->lock);
    while (!pool->is_stopping) {
        if (pool->started < pool->count)
            do_next_job(pool, member->index);
        else
            g_cond_wait(&pool->changed, &pool->lock);
    }
    return NULL;
}

struct thread_pool *thread_pool_new(int size)
{
    struct thread_pool *pool = g_new0(struct thread_pool, 1);
    pool->size = size > 0 ? size : (int)g_get_num_processors();
    pool->members = g_new0(struct member, pool->size);
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);

    for (int i = 1; i < pool->size; i++) {
        pool->members[i] = (struct member){.pool = pool, .index = i};
        pool->members[i].thread = g_thread_new("minimizer", serve, &pool->members[i]);
    }
    return pool;
}

void thread_pool_free(struct thread_pool *pool)
{
    g_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);

    for (int i = 1; i < pool->size; i++)
        g_thread_join(pool->members[i].thread);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->changed);
    g_free(pool->members);
    g_free(pool);
}

int thread_pool_size(const struct thread_pool *pool)
{
    return pool->size;
}

void thread_pool_run(struct thread_pool *pool, int count, thread_pool_job *work, void *context)
{
    LOCK_SCOPE(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->count = count;
    pool->started = 0;
    pool->done = 0;
    g_cond_broadcast(&pool->changed);

    while (pool->done < count) {
        if (pool->started < count)
            do_next_job(pool, 0);
        else
            g_cond_wait(&pool->changed, &pool->lock);
    }
}
