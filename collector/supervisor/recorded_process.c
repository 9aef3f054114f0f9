#include "collector/supervisor/recorded_process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/handler/assemble.h"
#include "collector/handler/delivery.h"
#include "collector/handler/parallel_job.h"
#include "core/base/files.h"

enum {
    RECEIVE_LIMIT_SECONDS = 5,
    PATIENCE_US = G_USEC_PER_SEC,
    PATIENCE_POLL_US = 1000,
    HANDLER_WAIT_US = 100 * G_USEC_PER_SEC,
    HANDLER_POLL_US = 10000,
    /* In /proc/PID/stat, counted from the field after the name. */
    STAT_STATE = 0,
    STAT_EXIT_CODE = 49,
};

/* The first version of the kernel's struct pidfd_info, which headers before 6.15 lack. */
struct process_information {
    uint64_t mask;
    uint64_t control_group;
    uint32_t ids[11];
    int32_t exit_code;
};

#define GET_PROCESS_INFORMATION _IOWR(0xff, 11, struct process_information)
#define INFORMATION_ON_EXIT (1 << 3)

static void receive_descriptors(int connection, int descriptors[2])
{
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
    struct msghdr message = {
        .msg_iov = &(struct iovec){&byte, 1},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };

    struct timeval limit = {.tv_sec = RECEIVE_LIMIT_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    if (recvmsg(connection, &message, MSG_CMSG_CLOEXEC) <= 0)
        return;

    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(descriptors, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
}

struct recorded_process *recorded_process_receive(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
        return NULL;

    int descriptors[2] = {-1, -1};
    receive_descriptors(connection, descriptors);
    AUTO_FD journal = descriptors[0];
    struct recorded_process recorded = {.process = peer.pid, .handle = descriptors[1]};
    AUTO(error) error = journal_file_open(journal, &recorded.file);
    if (error) {
        descriptor_close(&recorded.handle);
        return NULL;
    }

    /* A handler that is at work already may print its own notice. */
    struct journal_crash *crash = &recorded.file->journal->crash;
    if (crash->state < CRASH_SAVED)
        crash->supervisor = getpid();
    return g_memdup2(&recorded, sizeof recorded);
}

void recorded_process_free(struct recorded_process *recorded)
{
    descriptor_close(&recorded->handle);
    journal_file_free(recorded->file);
    g_free(recorded);
}

bool recorded_process_has_ended(const struct recorded_process *recorded)
{
    if (recorded->handle < 0)
        return kill(recorded->process, 0) != 0 && errno == ESRCH;
    return poll(&(struct pollfd){.fd = recorded->handle, .events = POLLIN}, 1, 0) > 0;
}

static bool status_of_zombie(int process, int *status)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!name_end)
        return false;

    g_auto(GStrv) fields = g_strsplit(name_end + strlen(") "), " ", -1);
    if (g_strv_length(fields) <= STAT_EXIT_CODE || strcmp(fields[STAT_STATE], "Z") != 0)
        return false;
    *status = atoi(fields[STAT_EXIT_CODE]);
    return true;
}

int recorded_process_status(const struct recorded_process *recorded)
{
    int status;
    if (status_of_zombie(recorded->process, &status))
        return status;

    struct process_information information = {.mask = INFORMATION_ON_EXIT};
    if (ioctl(recorded->handle, GET_PROCESS_INFORMATION, &information) == 0 &&
        (information.mask & INFORMATION_ON_EXIT))
        return information.exit_code;
    return W_EXITCODE(recorded->file->journal->crash.exit_status & UINT8_MAX, 0);
}

static bool is_running(int process)
{
    int status;
    return process > 0 && kill(process, 0) == 0 && !status_of_zombie(process, &status);
}

void recorded_process_await_handler(const struct recorded_process *recorded)
{
    const volatile struct journal_crash *crash = &recorded->file->journal->crash;
    int64_t deadline = g_get_monotonic_time() + HANDLER_WAIT_US;
    while (crash->state >= CRASH_SAVED && !crash->notice[0] && is_running(crash->handler) &&
           g_get_monotonic_time() < deadline)
        g_usleep(HANDLER_POLL_US);
}

char *recorded_process_check_handler(struct recorded_process *recorded)
{
    const struct journal_crash *crash = &recorded->file->journal->crash;
    if (recorded->is_settled || crash->state != CRASH_REPORTED)
        return NULL;
    if (crash->supervisor && !crash->notice[0])
        return NULL;

    recorded->is_settled = true;
    return crash->supervisor ? JOURNAL_TEXT(crash->notice) : NULL;
}

static char *deliver(struct recorded_process *recorded, struct report *made)
{
    AUTO(report) report = made;
    if (!report)
        return NULL;

    recorded->is_settled = true;
    return report_deliver(report, &recorded->file->journal->crash);
}

static void request_python_stacks(const struct recorded_process *recorded)
{
    const volatile char *text = recorded->file->journal->crash.python;
    union sigval request = {.sival_int = REQUEST_PYTHON_STACKS};
    if (!recorded->file->journal->crash.has_python ||
        sigqueue(recorded->process, REQUEST_SIGNAL, request) != 0)
        return;

    int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    while (!text[0] && g_get_monotonic_time() < deadline)
        g_usleep(PATIENCE_POLL_US);
}

static char *report_hang(struct recorded_process *recorded, double timeout)
{
    request_python_stacks(recorded);
    SCOPED(stopped_threads) stopped = threads_stop(recorded->process, 0);
    return deliver(recorded, assemble_hang(recorded->file, &stopped, timeout));
}

char *recorded_process_check_hang(struct recorded_process *recorded, double elapsed, double timeout)
{
    struct journal_progress progress = journal_file_progress(recorded->file);
    bool is_stalled = progress.outstanding && progress.completed == recorded->completed;
    recorded->completed = progress.completed;
    recorded->seconds_stalled = is_stalled ? recorded->seconds_stalled + elapsed : 0;
    if (recorded->seconds_stalled < timeout || recorded->file->journal->crash.state == CRASH_SAVED)
        return NULL;

    g_strlcpy(recorded->file->journal->crash.topic, "hung", CRASH_TEXT_SIZE);
    char *notice = recorded->is_settled
                       ? g_strdup("the program hung after its fault, and was killed")
                       : report_hang(recorded, timeout);
    recorded->seconds_stalled = 0;
    kill(recorded->process, SIGKILL);
    return notice;
}

char *recorded_process_check_death(struct recorded_process *recorded)
{
    const struct journal_crash *crash = &recorded->file->journal->crash;
    if (recorded->is_settled || crash->state == CRASH_REPORTED)
        return NULL;

    int status = recorded->status;
    bool handler_gave_up = crash->state == CRASH_SUSPECTED && !crash->exiting && status != 0;
    SCOPED(parallel_job) job = parallel_job_of(crash);
    bool is_killed = WTERMSIG(status) == SIGKILL && !parallel_job_has_crashed(&job);
    bool is_fault =
        WIFSIGNALED(status) ? is_fault_signal(WTERMSIG(status)) || is_killed : handler_gave_up;
    if (!is_fault && crash->state != CRASH_SAVED)
        return NULL;
    return deliver(recorded, assemble_death(recorded->file, status));
}

static int exit_status_of(const struct recorded_process *recorded)
{
    return WIFEXITED(recorded->status) ? WEXITSTATUS(recorded->status) : 0;
}

char *recorded_process_check_failure(struct recorded_process *recorded)
{
    if (recorded->is_settled)
        return NULL;
    return deliver(recorded, assemble_failure(recorded->file, 0, exit_status_of(recorded)));
}

char *recorded_process_report_run(struct recorded_process *recorded)
{
    return recorded->is_settled ? NULL : deliver(recorded, recorded_process_run(recorded));
}

struct report *recorded_process_run(const struct recorded_process *recorded)
{
    bool has_called = journal_file_progress(recorded->file).called;
    return has_called ? assemble_run(recorded->file, exit_status_of(recorded)) : NULL;
}
