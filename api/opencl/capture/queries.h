/* The queries that mean more to the recorder. */
#pragma once

#include "collector/recorder/calls/queries.h"

/* clGetEventInfo, which may poll. */
extern const struct query_steps event_query;

/* clGetProgramInfo: where it gives binaries, their source is kept, to be found by them. */
extern const struct query_steps program_query;
