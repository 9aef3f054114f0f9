#include "server/deadlines.h"

#include <stdatomic.h>
#include <sys/socket.h>

#define NEVER G_MAXINT64

struct deadlines {
    gint64 grace;
    GMutex lock;
    GHashTable *all;
};

struct deadline {
    struct deadlines *owner;
    int socket;
    _Atomic gint64 time; /* written by the connection's thread alone */
};

struct deadlines *deadlines_new(int grace_seconds)
{
    struct deadlines *deadlines = g_new0(struct deadlines, 1);
    deadlines->grace = (gint64)grace_seconds * G_USEC_PER_SEC;
    g_mutex_init(&deadlines->lock);
    deadlines->all = g_hash_table_new(NULL, NULL);
    return deadlines;
}

void deadlines_free(struct deadlines *deadlines)
{
    g_hash_table_unref(deadlines->all);
    g_mutex_clear(&deadlines->lock);
    g_free(deadlines);
}

static void end_if_overdue(void *key, void *value G_GNUC_UNUSED, void *now)
{
    struct deadline *deadline = key;
    if (deadline->time < *(gint64 *)now)
        shutdown(deadline->socket, SHUT_RDWR);
}

void deadlines_enforce(struct deadlines *deadlines, gint64 now)
{
    g_mutex_lock(&deadlines->lock);
    g_hash_table_foreach(deadlines->all, end_if_overdue, &now);
    g_mutex_unlock(&deadlines->lock);
}

struct deadline *deadline_new(struct deadlines *deadlines, int socket, gint64 now)
{
    struct deadline *deadline = g_new0(struct deadline, 1);
    deadline->owner = deadlines;
    deadline->socket = socket;
    deadline_restart(deadline, 0, now);

    g_mutex_lock(&deadlines->lock);
    g_hash_table_add(deadlines->all, deadline);
    g_mutex_unlock(&deadlines->lock);
    return deadline;
}

void deadline_free(struct deadline *deadline)
{
    struct deadlines *deadlines = deadline->owner;
    g_mutex_lock(&deadlines->lock);
    g_hash_table_remove(deadlines->all, deadline);
    g_mutex_unlock(&deadlines->lock);
    g_free(deadline);
}

static gint64 time_for(size_t bytes)
{
    return (gint64)bytes * G_USEC_PER_SEC / LEAST_BYTES_A_SECOND;
}

void deadline_restart(struct deadline *deadline, size_t bytes, gint64 now)
{
    deadline->time = now + deadline->owner->grace + time_for(bytes);
}

void deadline_extend(struct deadline *deadline, size_t bytes, gint64 now)
{
    gint64 earned = time_for(bytes);
    gint64 latest = now + deadline->owner->grace;
    gint64 time = deadline->time;
    deadline->time = time < latest - earned ? time + earned : latest;
}

void deadline_suspend(struct deadline *deadline)
{
    deadline->time = NEVER;
}
