/* Reads what a worker left behind into a replay's result. */
#pragma once

#include "runner/result/replay_result.h"
#include "runner/script/builder.h"

/* The files that a worker shares with us; see script/format.h. */
struct worker_files {
    int script;
    int progress;
    int inspection;
};

MUST_CHECK struct error *worker_files_open(struct worker_files *files);
void worker_files_clear(struct worker_files *files);

/* Empties the files that the worker writes, and makes room for this script. */
MUST_CHECK struct error *worker_files_reset(const struct worker_files *files,
                                            const struct script_header *script);

/* Fills in all but `seconds`; `output` must be set. After a failure the caller clears the result.
 */
MUST_CHECK struct error *result_read(const struct script_builder *builder,
                                     const struct worker_files *files,
                                     struct replay_result *result);
