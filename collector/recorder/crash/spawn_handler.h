/* Starts the handler process on the fault that the journal describes. SIGNAL-SAFE. */
#pragma once

enum {
    /* The longest that a faulting program is held: by a working handler, and by an idle one. */
    SUMMON_LIMIT_MS = 100000,
    SUMMON_IDLE_LIMIT_MS = 20000,
};

/* Returns once the report is written, the handler has failed, or the time is up. */
void summon_handler(void);
