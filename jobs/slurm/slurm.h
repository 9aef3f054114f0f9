/* Slurm's commands: sbatch, squeue and scancel. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"

/* The script goes by standard input, so that no other user sees a secret in it. */
MUST_CHECK struct error *slurm_submit(const struct string_list *options, const char *script,
                                      char **id);

/* From the id of each of this user's jobs that Slurm remembers to its state: "PENDING", … */
MUST_CHECK struct error *slurm_states(GHashTable **states);

bool slurm_state_is_final(const char *state);
MUST_CHECK struct error *slurm_cancel(const char *id);
