#include "announce/announcer.h"

#include <time.h>

#include "announce/sending.h"

enum {
    /* All in seconds. */
    FIRST_PAUSE = 1,
    LONGEST_PAUSE = 5 * 60,
    PAUSE_AFTER_REFUSAL = 60 * 60,
    TIME_TO_STOP = 5,
};

struct announcer {
    const struct announce_settings *settings;
    bool jobs_run;
    announcer_logger *log;
    time_t started;
    atomic_int_fast64_t deadline; /* 0 until it is to stop */
    GPtrArray *senders;
};

struct sender {
    struct announcer *announcer;
    const struct receiver *receiver;
    struct db *db;
    GThread *thread;
    GAsyncQueue *wake_calls;

    char *taken;         /* the id of one that has gone out, but is still in the database */
    int64_t retry_after; /* what the receiver last asked for */
};

/* While the server was down no triage ran, so that time does not count. */
static int64_t latest_overdue(const struct announcer *announcer)
{
    int64_t latest = time(NULL) - announcer->settings->wait;
    return latest >= announcer->started ? latest : 0;
}

static struct error *strike_off(struct sender *sender)
{
    if (sender->taken)
        TRY(db_remove_announcement(sender->db, sender->taken));
    g_clear_pointer(&sender->taken, g_free);
    return NULL;
}

static struct error *announce(struct sender *sender, const struct announcement *announcement)
{
    const struct announcer *announcer = sender->announcer;
    const char *name = sender->receiver->name;
    SCOPED(message) message = {0};
    TRY(message_load(sender->db, announcer->settings, announcement, &message));

    struct sending sending = {.deadline = &announcer->deadline};
    AUTO(error) error = message_send(&message, sender->receiver, &sending);
    if (!error) {
        sender->taken = g_strdup(announcement->id);
        announcer->log("announced the %s bucket %s to [%s]", message.event, announcement->bucket,
                       name);
        return strike_off(sender);
    }

    sender->retry_after = MIN(sending.retry_after, PAUSE_AFTER_REFUSAL);
    if (!sending.is_refused)
        return g_steal_pointer(&error);

    announcer->log("[%s] refuses bucket %s, which is offered again in an hour: %s", name,
                   announcement->bucket, error->message);
    return db_put_off_announcement(sender->db, announcement->id, PAUSE_AFTER_REFUSAL);
}

static struct error *announce_all_due(struct sender *sender)
{
    TRY(strike_off(sender));
    while (!sender->announcer->deadline) {
        SCOPED(announcement) next = {0};
        TRY(db_next_announcement(sender->db, sender->receiver->name,
                                 latest_overdue(sender->announcer), sender->announcer->jobs_run,
                                 &next));
        if (!next.id)
            break;
        TRY(announce(sender, &next));
    }
    return NULL;
}

static void *work(void *context)
{
    struct sender *sender = context;
    g_autofree char *last_trouble = NULL;
    int64_t pause = FIRST_PAUSE;
    while (!sender->announcer->deadline) {
        AUTO(error) error = announce_all_due(sender);
        if (error && g_strcmp0(error->message, last_trouble) != 0)
            sender->announcer->log("announcements wait for [%s]: %s", sender->receiver->name,
                                   error->message);

        pause = error && last_trouble ? MIN(2 * pause, LONGEST_PAUSE) : FIRST_PAUSE;
        g_free(last_trouble);
        last_trouble = error ? g_strdup(error->message) : NULL;

        int64_t asked = TAKE(sender->retry_after);
        g_async_queue_timeout_pop(sender->wake_calls, MAX(pause, asked) * G_USEC_PER_SEC);
    }

    error_free(strike_off(sender));
    return NULL;
}

static void sender_free(void *pointer)
{
    struct sender *sender = pointer;
    g_async_queue_push(sender->wake_calls, sender);
    g_thread_join(sender->thread);

    g_async_queue_unref(sender->wake_calls);
    db_free(sender->db);
    g_free(sender->taken);
    g_free(sender);
}

static struct error *start_sender(struct announcer *announcer, const struct receiver *receiver)
{
    struct db *db = NULL;
    TRY(db_open_home(&db));

    struct sender *sender = g_new(struct sender, 1);
    *sender = (struct sender){announcer, receiver, db, .wake_calls = g_async_queue_new()};
    sender->thread = g_thread_new("announce", work, sender);
    g_ptr_array_add(announcer->senders, sender);
    return NULL;
}

static struct error *store_receivers(const struct announce_settings *settings)
{
    SCOPED(string_list) names = {0};
    FOR_EACH (receiver, settings->receivers)
        string_list_add(&names, "%s", receiver->name);

    AUTO(db) db = NULL;
    TRY(db_open_home(&db));
    return db_set_receivers(db, &names);
}

struct error *announcer_start(const struct announce_settings *settings, bool jobs_run,
                              announcer_logger *log, struct announcer **started)
{
    static const struct announce_settings nobody;
    AUTO(announcer) announcer = g_new0(struct announcer, 1);
    announcer->settings = settings ?: &nobody;
    announcer->jobs_run = jobs_run;
    announcer->log = log;
    announcer->started = time(NULL);
    announcer->senders = g_ptr_array_new_with_free_func(sender_free);

    TRY(store_receivers(announcer->settings));
    FOR_EACH (receiver, announcer->settings->receivers)
        TRY(start_sender(announcer, receiver));
    *started = g_steal_pointer(&announcer);
    return NULL;
}

void announcer_free(struct announcer *announcer)
{
    announcer->deadline = g_get_monotonic_time() + (int64_t)TIME_TO_STOP * G_USEC_PER_SEC;
    g_ptr_array_unref(announcer->senders);
    g_free(announcer);
}
