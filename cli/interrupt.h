/* Ctrl-C as a request to stop, for verbs that have something to keep or to clean up. */
#pragma once

#include <stdatomic.h>

/* The flag that the next SIGINT or SIGTERM sets. The one after it ends the process as usual. */
const atomic_bool *stop_on_interrupt(void);
