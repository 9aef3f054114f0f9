#include "minimizer/search/thread_pool.h"

struct hand {
    struct crew *crew;
    int number;
    GThread *thread;
};

struct crew {
    int size;
    struct hand *hands;

    GMutex lock;
    GCond changed;
    crew_job *work;
    void *context;
    int count;
    int started;
    int done;
    bool dismissed;
};

/* With the lock held, which it lets go during the work. */
static void do_next_job(struct crew *crew, int hand)
{
    int job = crew->started++;
    g_mutex_unlock(&crew->lock);
    crew->work(crew->context, job, hand);
    g_mutex_lock(&crew->lock);

    crew->done++;
    g_cond_broadcast(&crew->changed);
}

static void *serve(void *data)
{
    struct hand *hand = data;
    struct crew *crew = hand->crew;

    LOCK_SCOPE(&crew->lock);
    while (!crew->dismissed) {
        if (crew->started < crew->count)
            do_next_job(crew, hand->number);
        else
            g_cond_wait(&crew->changed, &crew->lock);
    }
    return NULL;
}

struct crew *crew_new(int size)
{
    struct crew *crew = g_new0(struct crew, 1);
    crew->size = size > 0 ? size : (int)g_get_num_processors();
    crew->hands = g_new0(struct hand, crew->size);
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->changed);

    for (int i = 1; i < crew->size; i++) {
        crew->hands[i] = (struct hand){.crew = crew, .number = i};
        crew->hands[i].thread = g_thread_new("minimizer", serve, &crew->hands[i]);
    }
    return crew;
}

void crew_free(struct crew *crew)
{
    g_mutex_lock(&crew->lock);
    crew->dismissed = true;
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->lock);

    for (int i = 1; i < crew->size; i++)
        g_thread_join(crew->hands[i].thread);
    g_mutex_clear(&crew->lock);
    g_cond_clear(&crew->changed);
    g_free(crew->hands);
    g_free(crew);
}

int crew_size(const struct crew *crew)
{
    return crew->size;
}

void crew_run(struct crew *crew, int count, crew_job *work, void *context)
{
    LOCK_SCOPE(&crew->lock);
    crew->work = work;
    crew->context = context;
    crew->count = count;
    crew->started = 0;
    crew->done = 0;
    g_cond_broadcast(&crew->changed);

    while (crew->done < count) {
        if (crew->started < count)
            do_next_job(crew, 0);
        else
            g_cond_wait(&crew->changed, &crew->lock);
    }
}
