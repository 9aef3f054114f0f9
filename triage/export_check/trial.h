/* One exported program, built and run through the sandbox launcher. */
#pragma once

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "export/program/runnable.h"
#include "runner/devices/devices.h"

struct export_trial {
    const struct runnable *runnable;
    const struct device *device;
    struct scratch *folder;     /* with the program and its data */
    char *compiler;             /* the path of the API's, or NULL */
    struct string_list command; /* that runs it */
};

/* Fails where it cannot be built or has no interpreter, and says why. */
MUST_CHECK struct error *export_trial_build(const struct runnable *runnable,
                                            const struct device *device,
                                            struct export_trial *trial);
void export_trial_clear(struct export_trial *trial);

/* As its reader would run it: a fresh process with a cold cache, and nothing of ours in it. */
MUST_CHECK struct error *export_trial_run(const struct export_trial *trial,
                                          struct sandbox_result *result);

/* Under the recorder, which tells where it faults. `report` stays NULL where it does not. */
MUST_CHECK struct error *export_trial_record(const struct export_trial *trial,
                                             struct sandbox_result *result, struct report **report);

/* Whether a plain run would tell nothing, as only `run` gives the program its device or its codes.
 */
bool export_trial_needs_recorder(const struct export_trial *trial);
