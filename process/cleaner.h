/*
 * A process that outlives this one, however that ends, to stop the jobs that it left running and
 * remove its scratch folders. It begins with those left by processes whose cleaners were killed
 * too.
 */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

/* It forks, so call it before there is a second thread. */
MUST_CHECK struct error *cleaner_start(pid_t *cleaner);

/* For a process that has freed all its scratch folders. */
void cleaner_dismiss(pid_t cleaner);
