/* Functions that the API table lacks: GL sharing and vendors' extensions. Their use is named. */
#pragma once

#include "collector/recorder/calls/calls.h"

/* As calls_record(). Of a word that holds a narrower argument, the upper half is undefined. */
typedef uint64_t call_recorder(struct thread *thread, const struct invocation *call);

/*
 * A function that records each use and forwards it; `function` itself where there is no room.
 * `row` of the table has the same parameters, and `record` gets its calls; or it is API_NONE.
 */
void *foreign_wrap(const char *name, void *function, int row, call_recorder *record);

/* Logs that the thread has done something that a replay cannot. The name must last. */
void foreign_note(struct thread *thread, const char *name, const void *caller);
