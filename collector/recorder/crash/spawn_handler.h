/* Starts the handler process on the fault that the journal describes. SIGNAL-SAFE. */
#pragma once

enum {
    /* The longest that a faulting program is held: by a working handler, and by an idle one. */
    HANDLER_LIMIT_MS = 100000,
    HANDLER_IDLE_LIMIT_MS = 20000,
};

/* Returns once the report is written, the handler has failed, or the time is up. */
void spawn_handler(void);
