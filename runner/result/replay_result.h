/* What happened in a replay. */
#pragma once

#include "core/edit/snapshot.h"
#include "core/report/symptoms/symptom.h"
#include "runner/result/checker_findings.h"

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
    char *lack; /* where it failed in the application too, and here for what the device lacks */
};

/* What a snapshot_request read. Memory that no call wrote in between shares one GBytes. */
struct call_snapshot {
    uint64_t number;
    struct contents_list before;
    struct contents_list after;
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
    char *dumped_place;                /* what a GPU's dump says of the fault, or NULL */
    char *build_log;                   /* of the builds that failed, or NULL */
    struct checker_finding_list checker_findings; /* on the checker */
    struct string_list left_out;                  /* the names of calls that cannot be replayed */

    /* Host regions, SVM, and the buffers that use host memory or are guarded. */
    struct placement_list placements;
    struct contents_list contents;
    LIST_OF(struct call_snapshot) snapshots; /* by `number`; they outlast a later fault */
    double seconds;
    double cpu_seconds; /* which a loaded machine does not stretch */
};

void replay_result_clear(struct replay_result *result);

/* These give NULL where the replay, which may be NULL too, has none for the object. */
const struct placement *replay_placement(const struct replay_result *result, uint32_t object);
GBytes *replay_contents(const struct replay_result *result, uint32_t object);

/* NULL where nothing was read at that call. What did not fit or was not reached is left out. */
const struct call_snapshot *replay_snapshot(const struct replay_result *result, uint64_t number);

/* NULL where the list has none for the object. */
GBytes *contents_of(const struct contents_list *list, uint32_t object);
void contents_list_clear(struct contents_list *list);

/* The guarded placement in whose guard the replay faulted, or NULL. Buffers come before regions. */
const struct placement *replay_guard_hit(const struct replay_result *result);

/* Likewise, but only for a fault just past the end. */
const struct placement *replay_overrun(const struct replay_result *result);
