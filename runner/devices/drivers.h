/*
 * Which drivers there are, found without loading any. A driver is a `struct device` with only its
 * name, origin, library and environment. Registered ones are kept in the home folder.
 */
#pragma once

#include "runner/devices/device.h"

/* The system's, as the API's loader would find them; then the checker; then the registered ones. */
MUST_CHECK struct error *drivers_find(struct device_list *drivers);

/*
 * Registers the driver of an .icd file, or a library itself, in place of any of that name. NULL
 * ends `environment`, which may be NULL too.
 */
MUST_CHECK struct error *driver_register(const char *name, const char *icd_file,
                                         const char *const *environment, struct device *driver);
MUST_CHECK struct error *driver_unregister(const char *name);

/* Fails unless each is NAME=VALUE. */
MUST_CHECK struct error *settings_check(const char *const *environment);
