/* Which call gave an element of a buffer the value that the launch at fault found there. */
#pragma once

#include "diagnosis/runs/inputs.h"

/*
 * A call before which the element had another value, as replays of the trace show; or the buffer's
 * maker where it never had. NULL where the replays cannot be made.
 */
const struct call *find_writer(struct diagnosis_context *context, const struct element *element);

/* ", written by the launch of locate (main at app.c:51)"; "" for a `writer` that tells nothing. */
const char *writer_phrase(struct diagnosis_context *context, const struct element *element,
                          const struct call *writer);
