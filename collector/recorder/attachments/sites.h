/* Numbers the places from which the application makes calls. 0 stands for an unknown one. */
#pragma once

#include "collector/recorder/journal/threads.h"

/* By the native stack above the running wrapper. `caller` is the wrapper's return address. */
uint16_t sites_native(const struct thread *thread, const void *caller);

/* By the Python stack, where this thread is running Python. */
uint16_t sites_python(void);

/* Whether that reads the frames itself, and makes no objects. */
bool sites_python_is_quick(void);

/* Under the lock. NULL where the journal has no room for another. */
struct journal_site *sites_add(uint16_t *number);
