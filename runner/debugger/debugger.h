/* Opens gdb on a replay, stopped where it matters, with the kernels' source at hand. */
#pragma once

#include "runner/replay_once.h"

struct debug_stop {
    bool is_at_entry;   /* else at the fault */
    const char *kernel; /* NULL for the one at fault */
};

/* How the replay is to be built and stopped, as trial replays have shown. */
struct debug_plan {
    const struct report *report;
    struct trace *trace;
    const struct device *device;
    struct replay_options options;
    const struct kernel_debugger *debugger;
    bool breaks_at_entry;
    const char *kernel; /* at whose entry, or NULL */
    uint64_t launch;    /* the number of the one at fault, or 0 */
    int line; /* in that launch's source, where the caller knows it from a diagnosis; or 0 */
    char *thread_command; /* that selects the one at fault, or NULL */
    char *caveat;         /* a sentence for the person, or NULL */
};

/* As device_choose(), but a kernel that no debugger here can see into is debugged on a CPU. */
MUST_CHECK struct error *debugger_choose_device(const char *name, const struct report *report,
                                                bool breaks_at_entry, struct device *device);

/* Finds the build options that tell the debugger most while the fault stays. */
MUST_CHECK struct error *debug_plan_make(const struct report *report, const struct trace *trace,
                                         const struct device *device, struct debug_stop stop,
                                         struct debug_plan *plan);
void debug_plan_clear(struct debug_plan *plan);

/* gdb takes over the terminal. NULL ends its further `arguments`. */
MUST_CHECK struct error *debugger_run(const struct debug_plan *plan, char *const *arguments,
                                      int *exit_status);
