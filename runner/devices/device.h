/* A device that a trace can be replayed on. */
#pragma once

#include "core/report/report.h"
#include "runner/apis/replay.h"

enum device_origin {
    DEVICE_SYSTEM,
    DEVICE_ADDED,
};

struct device {
    char *name; /* "pocl", "oclgrind", or as registered; a driver's second device is "NAME.1" */
    enum device_origin origin;
    enum api_id api;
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

static inline const struct api_replay *device_replay(const struct device *device)
{
    return api_replays[device->api];
}

/* Adds a driver of the system's, unless the list has one of that name. */
void device_list_add_driver(struct device_list *drivers, enum api_id api, const char *name,
                            const char *library);

/* The first usable checker in the list, or NULL. */
const struct device *devices_checker(const struct device_list *list);

bool device_is_checker(const struct device *device);
bool device_is_processor(const struct device *device); /* as the checker is too */

/* Whether it has the driver and version that `captured` names. */
bool device_has_driver(const struct device *device, const struct device_info *captured);

/* The settings that give its driver one thread; NULL where there are none. */
const char *const *device_one_thread(const struct device *device);
