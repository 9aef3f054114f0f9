#include "collector/handler/report_quota.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/list.h"
#include "core/base/paths.h"

/* A line with the count of refusals, then one for each report of the last day, from any host. */
#define LEDGER_NAME "recent-crashes"

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    LEDGER_LIMIT = 4 << 20,
    LOCK_WAIT_US = 5 * G_USEC_PER_SEC,
    LOCK_POLL_US = 5000,
    /* A report without a trace may use up to this share of the reserve. */
    BARE_RESERVE_DIVISOR = 4,
};

struct booking {
    int64_t time;
    uint64_t size;
    char crash[ID_LENGTH + 1];
    char host[ID_LENGTH + 1]; /* a digest of its name */
};

struct ledger {
    uint64_t refused;
    LIST_OF(struct booking) bookings;
};

static void ledger_clear(struct ledger *ledger)
{
    g_free(ledger->bookings.items);
}

/* What is damaged counts for nothing. */
static struct ledger ledger_read(int file, int64_t now)
{
    struct ledger ledger = {0};
    g_autoptr(GBytes) contents = NULL;
    AUTO(error) error = descriptor_read_all(file, LEDGER_LIMIT, &contents);
    if (error || g_bytes_get_size(contents) == 0)
        return ledger;

    g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(contents, NULL), "\n", -1);
    for (char **line = lines; *line; line++) {
        struct booking booking = {0};
        int fields = sscanf(*line, "%" SCNd64 " %" SCNu64 " %12s %12s", &booking.time,
                            &booking.size, booking.crash, booking.host);
        if (fields >= 3 && booking.time > now - DAY && booking.time < now + HOUR)
            *list_add(&ledger.bookings) = booking;
        else if (g_str_has_prefix(*line, "refused "))
            ledger.refused = g_ascii_strtoull(*line + strlen("refused "), NULL, 10);
    }
    return ledger;
}

/* In place, which still works on a full disk. Failing to count is no reason to lose a report. */
static void ledger_write(const struct ledger *ledger, int file)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "refused %" PRIu64 "\n", ledger->refused);
    FOR_EACH (booking, ledger->bookings) {
        g_string_append_printf(text, "%" PRId64 " %" PRIu64 " %s %s\n", booking->time,
                               booking->size, booking->crash, booking->host);
    }

    ssize_t written = pwrite(file, text->str, text->len, 0);
    if (written > 0 && ftruncate(file, written) != 0)
        return;
}

/* A loop is on one host; a job whose every node crashes once is none. */
static struct error *check_rate(const struct ledger *ledger, const struct booking *wanted)
{
    size_t same = 0;
    size_t all = 0;
    FOR_EACH (booking, ledger->bookings) {
        if (booking->time > wanted->time - HOUR && strcmp(booking->host, wanted->host) == 0) {
            all++;
            same += strcmp(booking->crash, wanted->crash) == 0;
        }
    }

    if (same >= SAME_CRASH_PER_HOUR)
        return error_new(ERROR_TOO_LARGE, "the limit is %d reports of one crash an hour",
                         SAME_CRASH_PER_HOUR);
    if (all >= ALL_CRASHES_PER_HOUR)
        return error_new(ERROR_TOO_LARGE, "the limit is %d reports an hour", ALL_CRASHES_PER_HOUR);
    return NULL;
}

static struct error *check_room(const struct ledger *ledger, const char *home, uint64_t trace_size,
                                bool *with_trace)
{
    struct statvfs disk;
    bool is_known = statvfs(home, &disk) == 0 && disk.f_blocks > 0;
    uint64_t available = is_known ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX;
    uint64_t reserve = is_known ? MIN(DISK_RESERVE, disk.f_blocks / 10 * disk.f_frsize) : 0;
    if (available < reserve / BARE_RESERVE_DIVISOR)
        return error_new(ERROR_TOO_LARGE, "the disk of %s is nearly full; free some of it", home);

    uint64_t booked = 0;
    FOR_EACH (booking, ledger->bookings)
        booked += booking->size;

    /* For a moment it lies in the spool, the database and that one's log. */
    *with_trace = booked < TRACE_BYTES_PER_DAY && available > reserve + 3 * trace_size;
    return NULL;
}

/* The program is held meanwhile, and over NFS a dead host's lock lasts for minutes. */
static bool lock_ledger(int file)
{
    int64_t deadline = g_get_monotonic_time() + LOCK_WAIT_US;
    while (flock(file, LOCK_EX | LOCK_NB) != 0) {
        /* Where the file system has no locks, counting without one is the best there is. */
        if (errno != EWOULDBLOCK)
            return true;
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(LOCK_POLL_US);
    }
    return true;
}

static struct booking booking_of(const char *key, int64_t now)
{
    struct booking booking = {.time = now};
    g_autofree char *crash = id_from_text(key);
    g_autofree char *host = id_from_text(g_get_host_name());
    g_strlcpy(booking.crash, crash, sizeof booking.crash);
    g_strlcpy(booking.host, host, sizeof booking.host);
    return booking;
}

struct error *report_quota_book(const char *key, uint64_t trace_size, int64_t now,
                                struct report_quota *quota)
{
    g_autofree char *home = path_of_home();
    g_autofree char *path = path_in_home(LEDGER_NAME);
    AUTO_FD file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return error_from_errno("cannot write in %s", home);
    if (!lock_ledger(file)) {
        *quota = (struct report_quota){0};
        return check_room(&(struct ledger){0}, home, trace_size, &quota->with_trace);
    }

    SCOPED(ledger) ledger = ledger_read(file, now);
    struct booking booking = booking_of(key, now);
    bool with_trace = false;
    struct error *refusal = check_rate(&ledger, &booking);
    if (!refusal)
        refusal = check_room(&ledger, home, trace_size, &with_trace);
    if (refusal) {
        ledger.refused++;
        ledger_write(&ledger, file);
        return error_wrap(refusal, "%" PRIu64 " not saved so far", ledger.refused);
    }

    *quota = (struct report_quota){with_trace, ledger.refused};
    booking.size = with_trace ? trace_size : 0;
    *list_add(&ledger.bookings) = booking;
    ledger.refused = 0;
    ledger_write(&ledger, file);
    return NULL;
}
