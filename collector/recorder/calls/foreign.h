/* Functions that the API table lacks: GL sharing and vendors' extensions. Their use is named. */
#pragma once

/*
 * A function that records each use and forwards it; `function` itself where there is no room.
 * `core_call` does the same with the same parameters, or is API_NONE.
 */
void *foreign_wrap(const char *name, void *function, int core_call);
