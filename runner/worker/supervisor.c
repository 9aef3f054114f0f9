#include "runner/worker/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "process/processes.h"
#include "runner/script/format.h"

/* A processor's device whose threads all sleep this long will sleep for ever. */
#define DEADLOCK_SECONDS 2.0
/* Below this share of a processor, a process only wakes to poll. */
#define IDLE_SHARE 0.05

enum {
    LOOK_MILLISECONDS = 50
};

struct watch {
    pid_t child;
    struct script_header script;
    struct progress *progress;

    uint64_t calls_ended;
    double time;        /* of the last look */
    double cpu_seconds; /* at the last look */
    double stalled;     /* seconds in which no call ended, without those spent waiting for a turn */
    double idle;        /* seconds in which nothing ran */
    double idle_cpu_seconds;
};

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool has_children(pid_t process)
{
    SCOPED(process_list) family = process_family(process);
    return family.count > 1;
}

static pid_t replaying_process(const struct watch *watch)
{
    pid_t forked = watch->progress->forked_child;
    return forked > 0 ? forked : watch->child;
}

/* A loaded machine must not pass for a hang, so time counts only as far as the child got to run. */
static void keep_time(struct watch *watch)
{
    struct process child = {0};
    pid_t replaying = replaying_process(watch);
    process_read(replaying, &child);
    double passed = now() - watch->time;
    double worked = child.cpu_seconds - watch->cpu_seconds;
    watch->time += passed;
    watch->cpu_seconds = child.cpu_seconds;

    if (watch->calls_ended != watch->progress->calls_ended) {
        watch->calls_ended = watch->progress->calls_ended;
        watch->stalled = watch->idle = watch->idle_cpu_seconds = 0;
        return;
    }

    bool is_busy = process_is_busy(replaying, 0) || has_children(replaying);
    watch->stalled += is_busy ? MIN(passed, worked) : passed;
    watch->idle += passed;
    watch->idle_cpu_seconds += worked;
    if (is_busy || watch->idle_cpu_seconds > IDLE_SHARE * DEADLOCK_SECONDS)
        watch->idle = watch->idle_cpu_seconds = 0;
}

static enum worker_ending look_for_hang(struct watch *watch)
{
    keep_time(watch);

    const struct script_header *script = &watch->script;
    if (!script->sleeps_while_working && watch->idle >= DEADLOCK_SECONDS)
        return WORKER_SLEEPS;

    double limit = watch->progress->may_hang ? script->final_hang_timeout : script->hang_timeout;
    return watch->stalled >= limit ? WORKER_SPINS : WORKER_RUNNING;
}

/* WORKER_RUNNING stands for an ending that the child has set itself. */
static enum worker_ending await_ending(struct watch *watch, int notices)
{
    for (;;) {
        struct pollfd watched[] = {{notices, POLLIN, 0}, {CONTROL_DESCRIPTOR, POLLIN, 0}};
        poll(watched, G_N_ELEMENTS(watched), LOOK_MILLISECONDS);
        if (watched[0].revents)
            return watched[0].revents & POLLIN ? WORKER_RUNNING : WORKER_DIED;
        if (watched[1].revents)
            return WORKER_CANCELLED;

        enum worker_ending hang = look_for_hang(watch);
        if (hang != WORKER_RUNNING)
            return hang;
    }
}

static void inspect(pid_t child)
{
    g_autofree char *program = path_of_helper("inspector");
    g_autofree char *number = g_strdup_printf("%d", child);
    char *words[] = {program, number, NULL};

    pid_t inspector = 0;
    if (posix_spawn(&inspector, program, NULL, NULL, words, NULL) == 0)
        waitpid(inspector, NULL, 0);
}

static void watch_child(struct watch *watch, int notices)
{
    struct progress *progress = watch->progress;
    uint32_t running = WORKER_RUNNING;
    enum worker_ending ending = await_ending(watch, notices);
    atomic_compare_exchange_strong(&progress->ending, &running, ending);

    bool shows_fault = progress->ending == WORKER_FAULTED || progress->ending == WORKER_SPINS ||
                       progress->ending == WORKER_SLEEPS;
    if (shows_fault && !watch->script.skip_stack)
        inspect(replaying_process(watch));

    kill(watch->child, SIGKILL);
    struct rusage usage = {0};
    wait4(watch->child, &progress->wait_status, 0, &usage);

    struct timeval used;
    timeradd(&usage.ru_utime, &usage.ru_stime, &used);
    progress->cpu_seconds = (double)used.tv_sec + (double)used.tv_usec / G_USEC_PER_SEC;
}

static bool supervise(replay_function *replay)
{
    struct watch watch = {.time = now()};
    int ends[2];
    if (pread(SCRIPT_DESCRIPTOR, &watch.script, sizeof watch.script, 0) != sizeof watch.script ||
        pipe2(ends, O_CLOEXEC) != 0)
        return false;

    AUTO_FD notices = ends[0];
    watch.child = fork();
    if (watch.child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, getppid());
        close(CONTROL_DESCRIPTOR);
        replay(ends[1]);
    }
    close(ends[1]);

    watch.progress = mmap(NULL, sizeof *watch.progress, PROT_READ | PROT_WRITE, MAP_SHARED,
                          PROGRESS_DESCRIPTOR, 0);
    if (watch.child < 0 || watch.progress == MAP_FAILED)
        return false;

    watch_child(&watch, notices);
    munmap(watch.progress, sizeof *watch.progress);
    return true;
}

void supervise_replays(replay_function *replay)
{
    if (write(CONTROL_DESCRIPTOR, "", 1) != 1)
        return;

    for (char command; read(CONTROL_DESCRIPTOR, &command, 1) == 1;) {
        if (command == COMMAND_REPLAY &&
            (!supervise(replay) || write(CONTROL_DESCRIPTOR, "", 1) != 1))
            return;
    }
}
