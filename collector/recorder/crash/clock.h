/* Time, for the bounded waits of this folder. SIGNAL-SAFE. */
#pragma once

#include <sys/types.h>

long monotonic_ms(void);

/* The processor time that a process has used; 0 where that is unknown. */
long processor_ms_of(pid_t process);

/* For about a millisecond. */
void sleep_briefly(void);
