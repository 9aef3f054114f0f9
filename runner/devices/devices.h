/*
 * The devices that a trace can be replayed on: those of the system's drivers, the checker, and
 * those of registered drivers. No driver is ever loaded into this process: a child asks each what
 * it has.
 */
#pragma once

#include "core/report/report.h"
#include "runner/devices/device_job.h"

/* All devices, unusable ones too. Answers are cached until a driver changes or `refresh` is set. */
MUST_CHECK struct error *devices_find(bool refresh, struct device_list *list);

/*
 * The usable device called `name`. For NULL, the one most like `captured`, which may be NULL too:
 * the same driver and version, else the same driver, else PoCL, else any.
 */
MUST_CHECK struct error *device_choose(const char *name, const struct device_info *captured,
                                       struct device *device);

/* Like devices_find(), but only those of one API. */
MUST_CHECK struct error *devices_of(enum api_id api, bool refresh, struct device_list *list);

MUST_CHECK static inline struct error *devices_for(const struct report *report,
                                                   struct device_list *list)
{
    return devices_of(report->device.api, false, list);
}
