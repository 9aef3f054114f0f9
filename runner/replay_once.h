/*
 * Replays a trace on a device, in a worker process, and tells what happened. outcome.h judges that.
 * Any number of threads may replay at once. Only our own failures are errors.
 */
#pragma once

#include "core/edit/snapshot.h"
#include "runner/devices/devices.h"
#include "runner/result/checker_findings.h"

/* The defaults of `hang_timeout`, in seconds. */
enum {
    DEFAULT_HANG_TIMEOUT = 60,
    EXPECTED_HANG_TIMEOUT = 6, /* once the replay is where the application hung */
};

/* All zero is a plain replay of a stranger's trace. replay_options_for() suits them to a report. */
struct replay_options {
    bool trusted;
    uint64_t stack_limit; /* in bytes, or 0 for ours */

    const char *build_options;      /* added to every build, unfiltered */
    const char *const *environment; /* NAME=VALUE, unfiltered; NULL ends them */

    /* Every buffer lies between inaccessible pages, as `guarded` ones do, however aligned. */
    bool guard_buffers;
    /* Waits for each launch from this call number on, so that a fault names one; 0 for none. */
    uint64_t finish_from;
    /* Replays only what shares a context with this call; 0 for all. */
    uint64_t focus;
    /* Stops before this call, and reads every live memory object into `contents`; 0 for none. */
    uint64_t read_before;
    /* For the debugger alone: it gets a signal before this launch, or after any other such call. */
    uint64_t pause_at;
    /* Unset user events stay so at the end, where otherwise they are set to let all work run. */
    bool expects_hang;

    double hang_timeout; /* seconds of work in which no call returns; 0 for a default */
    double time_limit;   /* seconds for the whole replay; 0 for a default */
    bool skip_stack;     /* saves time, but the fault's place then rests on the calls alone */
    const atomic_bool *cancel;
};

enum ending {
    ENDING_FINISHED,
    ENDING_FAULT,        /* a signal, a device fault or a hang */
    ENDING_REJECTED,     /* `call_number` failed, though it had not in the trace */
    ENDING_BUILD_FAILED, /* likewise, for a build */
    ENDING_UNSUPPORTED,
    ENDING_TIMED_OUT,
    ENDING_CANCELLED,
};

struct call_result {
    bool began;
    bool ended;
    int status;
};

struct replay_result {
    enum ending ending;
    char *detail;         /* the ending in a few words; NULL for a finished replay */
    struct fault fault;   /* located as a captured one is, with the trace's call numbers */
    struct stack stack;   /* of the faulting thread; for a hang, of the blocked one */
    uint64_t call_number; /* of the call that was rejected, else of the last that began; or 0 */
    int status;           /* of the rejected call */

    LIST_OF(struct call_result) calls; /* one for each of the trace's calls, in its order */
    char *output;                      /* all that the driver and the kernels printed */
    char *build_log;                   /* of the builds that failed, or NULL */
    struct checker_finding_list checker_findings; /* on the checker */
    struct string_list left_out;                  /* the names of calls that cannot be replayed */

    /* Host regions, SVM, and the buffers that use host memory or are guarded. */
    struct placement_list placements;
    struct contents_list contents;
    double seconds;
    double cpu_seconds; /* which a loaded machine does not stretch */
};

void replay_result_clear(struct replay_result *result);

/* In a fresh process with a cold cache. */
MUST_CHECK struct error *replay_once(const struct trace *trace, const struct device *device,
                                     const struct replay_options *options,
                                     struct replay_result *result);

/* These give NULL where the replay, which may be NULL too, has none for the object. */
const struct placement *replay_placement(const struct replay_result *result, uint32_t object);
GBytes *replay_contents(const struct replay_result *result, uint32_t object);

/* The guarded placement in whose guard the replay faulted, or NULL. Buffers come before regions. */
const struct placement *replay_guard_hit(const struct replay_result *result);

/* Likewise, but only for a fault just past the end. */
const struct placement *replay_overrun(const struct replay_result *result);

/*
 * A warm worker, for many replays in a row: it loads the driver once and forks for each replay, on
 * PoCL (with its single-threaded device), Intel's CPU runtime and Oclgrind; on others each replay
 * is fresh. Its replays share one address layout and one cache, so confirm what matters with
 * replay_once(). It serves one thread at a time, and starts anew when the settings of a replay
 * differ from the last.
 */
struct warm_worker;

struct warm_worker *warm_worker_new(const struct device *device);
MUST_CHECK struct error *warm_worker_replay(struct warm_worker *worker, const struct trace *trace,
                                            const struct replay_options *options,
                                            struct replay_result *result);
void warm_worker_free(struct warm_worker *worker);
DEFINE_AUTO(warm_worker)
