/* Attaches to a record what the call's pointers point to, by the roles in the API table. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

/* Before the call is forwarded. */
void arguments_attach_inputs(struct pending_record *pending);

/* After it has succeeded. `words` are those that the driver was given. */
void arguments_attach_outputs(struct pending_record *pending, const uint64_t *words);
