/* Judges whether a smaller trace still shows a report's bug, and not another that looks like it. */
#pragma once

#include "minimizer/oracle/bug_test.h"
#include "minimizer/oracle/flagged_access.h"
#include "minimizer/oracle/flagged_statements.h"
#include "minimizer/oracle/flaws.h"
#include "minimizer/oracle/input_dependencies.h"
#include "minimizer/oracle/misuse.h"
#include "minimizer/oracle/testbed.h"

/* What the checker makes of the original. */
enum checker_view {
    VIEW_NONE, /* it is absent or too slow, or it gave up */
    VIEW_VALID_PROGRAM,
    VIEW_BAD_ACCESS, /* and so it can stand in for the device */
    VIEW_OTHER_FLAWS,
};

struct same_bug {
    struct bug_test test;
    struct same_mismatch *mismatch; /* the judge in this one's place, for wrong results; or NULL */
    const struct testbed *testbed;
    const struct replay_table *replays;

    /* The report, but with the fault and stack that a replay on the device shows. */
    struct report *report;
    struct replay_options warm_options;
    struct replay_options fresh_options;
    double loop_patience; /* in seconds, for a warm replay that is then inside its kernel; or 0 */
    int trials;           /* how often a candidate is replayed before the fault counts as gone */
    bool has_retried_original;
    double device_seconds;

    struct trace *original;
    struct misuse misuse; /* of the report's whole trace */

    enum checker_view view;
    struct replay_options checker_options;
    double checker_seconds;
    double build_seconds;  /* that it may take over a new source, where it runs a real compiler */
    bool checker_was_slow; /* so that it may yet have a view of a narrower range */
    bool takes_samples;    /* a few work-items get the checks that are too slow for all */
    struct replay_options sample_options;
    struct flaw_list sample_flaws;
    bool sample_hangs;
    struct flagged_access access;
    const char
        *stop; /* the checker's words for a kernel's end that has no kind; interned, or NULL */
    struct flaw_list flaws;
    struct flagged_statements statements; /* of a violation that is no bad access */
    struct string_list stuck_loops;       /* of a hang, by their keys */
    struct dependency_list dependencies;
    /* A stand-in seldom loses a dependency, so it tries all of them only once it has. */
    bool has_lost_dependency;

    bool has_sought_reference_device;
    /* Another device, on which the original passes; or NULL. */
    const struct device *reference_device;

    /* Of the last confirmation that succeeded; until there is one, of the last. */
    bool has_confirmed;
    struct replay confirmation;
    struct fault confirmed_fault;
};

/* From a replay of `report` that reproduced its fault, and the replay that told so. */
struct same_bug *same_bug_new(const struct testbed *testbed, const struct report *report,
                              const struct replay_table *replays, const struct replay *replay,
                              const struct replay_result *telling);
void same_bug_free(struct same_bug *bug);
DEFINE_AUTO(same_bug)

/*
 * Takes the trace for the original, and finds the cheapest way to see the bug in it. False where
 * there is none. It may put guard pages around the buffer that the trace overruns.
 */
bool same_bug_start_from(struct same_bug *bug, struct trace *trace);

/* Whether the trace breaks the rule that the report's own does, and no other. It replays nothing.
 */
bool same_bug_keeps_misuse(const struct same_bug *bug, const struct trace *trace);

/* ---- Between this module's files */

enum candidate_result same_bug_judge(void *bug, const struct trace *trace, enum check_level level,
                                     int thread_index);
bool same_bug_confirm(void *bug, const struct trace *trace);

bool same_bug_is_fault(const struct same_bug *bug, const struct trace *trace,
                       const struct replay_result *result);
enum influence same_bug_try_dependency(const struct same_bug *bug, const struct trace *trace,
                                       const struct input_dependency *dependency,
                                       enum check_level level, int thread_index);
bool same_bug_faults_on_device(const struct same_bug *bug, const struct trace *trace,
                               enum check_level level, int thread_index);
struct replay_result same_bug_replay_sample(const struct same_bug *bug, const struct trace *trace,
                                            int thread_index);
bool same_bug_keeps_dependencies(const struct same_bug *bug, const struct trace *trace,
                                 enum check_level level, int thread_index);
bool same_bug_passes_on(const struct same_bug *bug, const struct device *device,
                        const struct trace *trace);
int trials_for(int hits, int runs);
bool replay_is_clean(const struct replay_result *result);
bool replay_ran_out_of_time(const struct replay_result *result);

void same_bug_find_statements(struct same_bug *bug, const struct trace *trace);

void same_bug_find_stuck_loops(struct same_bug *bug, const struct trace *trace);
bool same_bug_keeps_stuck_loop(const struct same_bug *bug, const struct trace *trace);
bool same_bug_hangs_in_another_loop(const struct same_bug *bug, const struct trace *trace,
                                    enum check_level level, int thread_index);

void same_bug_find_dependencies(struct same_bug *bug, const struct trace *trace);
