/*
 * The devices that a trace can be replayed on: those of the system's drivers, Oclgrind, and those
 * of registered drivers. No driver is ever loaded into this process: a child asks each what it has.
 */
#pragma once

#include "core/report/report.h"
#include "process/sandbox.h"

enum device_origin {
    DEVICE_SYSTEM,
    DEVICE_ADDED,
};

struct device {
    char *name; /* "pocl", "oclgrind", or as registered; a driver's second device is "NAME.1" */
    enum device_origin origin;
    char *library;                  /* of the driver */
    struct string_list environment; /* NAME=VALUE, which the driver needs */
    int index;                      /* among the driver's devices */
    char *problem;                  /* why it cannot be used, or NULL; then all below is empty */
    struct device_info info;
    struct string_list features; /* what it has of "images", "svm", "il", "pipes", ... */
};
DECLARE_SHAPE(device)

struct device_list {
    LIST_OF(struct device) devices;
};
DECLARE_SHAPE(device_list)

/* All devices, unusable ones too. Answers are cached until a driver changes or `refresh` is set. */
MUST_CHECK struct error *devices_find(bool refresh, struct device_list *list);

/*
 * The usable device called `name`. For NULL, the one most like `captured`, which may be NULL too:
 * the same driver and version, else the same driver, else PoCL, else any.
 */
MUST_CHECK struct error *device_choose(const char *name, const struct device_info *captured,
                                       struct device *device);

/* The first usable Oclgrind in the list, or NULL. */
const struct device *devices_checker(const struct device_list *list);

bool device_is_checker(const struct device *device);
bool device_is_processor(const struct device *device); /* as the checker is too */

/* Whether it has the driver and version that `captured` names. */
bool device_has_driver(const struct device *device, const struct device_info *captured);

/*
 * Makes the job, whose `folder` is set, see this driver alone, with a cold cache in that folder and
 * with those of the trace's settings that are safe. `trace` may be NULL.
 */
MUST_CHECK struct error *device_prepare_job(const struct device *device, const struct trace *trace,
                                            struct sandbox_job *job);
