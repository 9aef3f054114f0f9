/* Attaches to a record what the call's pointers point to, by the roles in the API table. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Before the call is forwarded. */
void arguments_attach_inputs(struct draft *draft);

/* After it has succeeded. `words` are those that the driver was given. */
void arguments_attach_outputs(struct draft *draft, const uint64_t *words);

/* Before a query for CL_PROGRAM_BINARIES: the entries of its array, then a word with a bit for each
 * that points to accessible memory. */
void arguments_attach_binary_pointers(struct draft *draft);
