/* Contexts: which objects end with one, and which device it is on. */
#pragma once

#include <stdint.h>

/* The thread's current one, or 0. */
uint64_t context_current(void);
