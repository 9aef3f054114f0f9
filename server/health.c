#include "server/health.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "db/trial_write.h"

enum {
    LEAST_TRIAL = 1 << 20,
    MOST_TRIAL = 16 << 20,
    /* Anyone may ask, and each trial takes the database's write lock. */
    MICROSECONDS_BETWEEN_TRIALS = 250 * 1000,
};

void health_note_failure(struct health *health, uint64_t size)
{
    uint64_t largest = MAX(size, health->failed_size);
    health->failed_size = CLAMP(largest, LEAST_TRIAL, MOST_TRIAL);
}

static bool seems_full(const char *home)
{
    struct statvfs disk;
    return statvfs(home, &disk) < 0 || disk.f_bavail * disk.f_frsize < LEAST_TRIAL;
}

/* An upload passes through such a file, even where the database has room inside it. */
static struct error *try_scratch_file(const char *home, uint64_t size)
{
    AUTO_FD file = -1;
    TRY(file_without_name(home, &file));
    errno = posix_fallocate(file, 0, (off_t)size);
    return errno ? error_from_errno("cannot write in %s", home) : NULL;
}

static struct error *try_storing(const char *home, struct db_pool *connections, uint64_t size)
{
    TRY(try_scratch_file(home, size));

    struct db *db = db_pool_take(connections);
    struct error *error = db_try_writing(db, size);
    db_pool_give_back(connections, db);
    return error;
}

bool health_is_good(struct health *health, struct db_pool *connections)
{
    g_autofree char *home = path_of_home();
    if (!health->failed_size && !seems_full(home))
        return true;
    if (!g_mutex_trylock(&health->trial))
        return false;

    gint64 early = health->next_trial - g_get_monotonic_time();
    g_usleep(MAX(early, 0));

    uint_fast64_t failed_size = health->failed_size;
    AUTO(error) error = try_storing(home, connections, MAX(failed_size, LEAST_TRIAL));
    if (!error)
        atomic_compare_exchange_strong(&health->failed_size, &failed_size, 0);

    health->next_trial = g_get_monotonic_time() + MICROSECONDS_BETWEEN_TRIALS;
    g_mutex_unlock(&health->trial);
    return !error;
}
