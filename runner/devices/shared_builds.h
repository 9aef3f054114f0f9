/*
 * Lets all jobs of this process share what a driver has built, while one report is worked on.
 * Otherwise each job starts with a cold cache.
 */
#pragma once

#include "runner/devices/device.h"

struct shared_builds;

/*
 * NULL, with nothing shared, unless the fault is that of a running kernel: any other may need the
 * compiler to be at work. Calls may nest, and are made while no job runs.
 */
struct shared_builds *shared_builds_open(const struct report *report);
void shared_builds_free(struct shared_builds *builds);
DEFINE_AUTO(shared_builds)

bool builds_are_shared(void);

/* The folder for that device's cache, or NULL where none is shared. The caller frees it. */
char *shared_builds_folder(const struct device *device);
