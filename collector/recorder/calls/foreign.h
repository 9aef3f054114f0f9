/* Functions that the API table lacks: GL sharing and vendors' extensions. Their use is named. */
#pragma once

/* A function that records each use and forwards it; `function` itself where none is needed. */
void *foreign_wrap(const char *name, void *function);
