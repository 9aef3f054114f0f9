/* Copies the application's bytes into the journal, where most of the cost is that of new pages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False where `from` is unreadable. */
bool copy_into_journal(void *inside, const void *from, size_t size);

/*
 * Starts the same on another thread, so that it runs while the driver makes its own copy. False,
 * with nothing done, for a small copy, for one that may fail, and while another is under way.
 */
bool copy_start(void *inside, const void *from, size_t size);

/* By the thread that started it. False where the bytes became unreadable meanwhile. */
bool copy_finish(void);
