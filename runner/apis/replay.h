/* What replaying asks of an API in the tool's process. api/replay.c lists each API's. */
#pragma once

#include "core/base/error.h"
#include "core/trace/call.h"

struct device;
struct device_list;
struct operand;
struct sandbox_job;
struct script_builder;
struct script_object;

struct api_replay {
    /* ---- Drivers. Lists of settings end in NULL. */

    /* Adds the system's drivers, without loading any. */
    void (*find_drivers)(struct device_list *drivers);
    /* The library that a file given to `devices add` stands for. */
    struct error *(*read_driver_file)(const char *path, char **library);
    /* Makes the job, whose `folder` is set, load this driver alone. */
    struct error *(*select_driver)(const struct device *driver, struct sandbox_job *job);
    const char *const *inherited_settings; /* the names of those that find or select devices */
    const char *const *cache_settings;     /* and of those that name a cache's folder */

    /* NAME=VALUE under which the driver has no threads that a fork would lose; else NULL. */
    const char *(*fork_setting)(const struct device *device);
    /* Those under which it runs kernels on one thread; else NULL. */
    const char *const *(*one_thread_settings)(const struct device *device);
    const char *debug_info_option;
    const char *unoptimized_option;

    /* ---- Scripts */

    /* The call to replay in this one's place, or NULL for itself. It may add steps before it. */
    struct call *(*adapt)(struct script_builder *builder, const struct call *call);
    /* False, unless the argument takes a struct of the API's or another form of its own. */
    bool (*put_argument)(struct script_builder *builder, const struct call *call, int position,
                         struct operand *operand);
    call_id finish_queue; /* given a queue, it waits for all its commands */
    call_id signal_event; /* given an event that the host must signal, and zeros, it does so */
    /* Adds steps that copy the memory to `target`, of which the last does the copying. */
    void (*read_memory)(struct script_builder *builder, const struct script_object *memory,
                        const struct operand *target);

    /* ---- Failures. What a device lacks is a phrase that the caller frees, or NULL. */

    char *(*lacks_before)(const struct device *device, const struct call *call);
    char *(*lacks_after)(const struct device *device, const struct call *call, int status,
                         const char *build_log);
    /* For an error that follows a launch. `call` is NULL for a wait that the script added. */
    bool (*is_device_fault)(const struct script_builder *builder, const struct call *call,
                            int status);
};

extern const struct api_replay *const api_replays[API_ID_COUNT];
