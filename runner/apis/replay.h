/* What replaying asks of an API in the tool's process. api/replay.c lists each API's. */
#pragma once

#include "core/base/error.h"
#include "core/trace/call.h"

struct device;
struct device_list;
struct operand;
struct replay_options;
struct sandbox_job;
struct script_builder;
struct script_object;
struct trace;

enum copy_direction {
    COPY_TO_HOST,
    COPY_TO_DEVICE,
};

/* A debugger of gdb's kind that sees into a device's kernels. */
struct kernel_debugger {
    const char *program;
    const char *setting;       /* NAME=VALUE for the worker, or NULL */
    const char *entry_command; /* that stops the next launch; NULL for a line of its source */
    bool finds_the_kernel;     /* it selects the thread and the frame by itself */
    /* Where that may be a neighbour of the one at fault: selects another. The caller frees it. */
    char *(*thread_command)(const uint64_t *group, const uint64_t *local_id);
};

struct api_replay {
    /* ---- Drivers. Lists of settings end in NULL. */

    /* Adds the system's drivers, without loading any. */
    void (*find_drivers)(struct device_list *drivers);
    /* The library that a file given to `devices add` stands for. */
    struct error *(*read_driver_file)(const char *path, char **library);
    /* Makes the job, whose `folder` is set, load this driver alone. */
    struct error *(*select_driver)(const struct device *driver, struct sandbox_job *job);
    bool can_choose_for_programs; /* those settings alone do the same for a recorded program */
    const char *const *inherited_settings; /* the names of those that find or select devices */
    const char *const *cache_settings;     /* and of those that name a cache's folder */
    /* NAME=VALUE under which drivers find what this user's programs have built. The caller frees.
     */
    char *(*user_cache_setting)(void);

    /* NAME=VALUE under which the driver has no threads that a fork would lose; else NULL. */
    const char *(*fork_setting)(const struct device *device);
    /* Those under which it runs kernels on one thread; else NULL. */
    const char *const *(*one_thread_settings)(const struct device *device);
    const char *debug_info_option;
    const char *unoptimized_option;
    /* NULL where there is none. */
    const struct kernel_debugger *(*debugger)(const struct device *device);

    /* ---- Scripts */

    /* Changes a portable trace to suit the device, or gives what that lacks for it. Or NULL. */
    char *(*fit)(struct trace *trace, const struct device *device,
                 const struct replay_options *options);
    /* The call to replay in this one's place, or NULL for itself. It may add steps before it. */
    struct call *(*adapt)(struct script_builder *builder, const struct call *call);
    /* False, unless the argument takes a struct of the API's or another form of its own. */
    bool (*put_argument)(struct script_builder *builder, const struct call *call, int position,
                         struct operand *operand);
    call_id finish_queue; /* given a queue, it waits for all its commands */
    call_id signal_event; /* given an event that the host must signal, and zeros, it does so */
    /*
     * Adds steps that copy all of the memory to or from `host`, of which the last does the copying
     * and blocks. Where `queue` is NULL it makes one.
     */
    void (*copy_memory)(struct script_builder *builder, const struct script_object *memory,
                        const struct script_object *queue, enum copy_direction direction,
                        const struct operand *host);

    /* Settings under which a GPU's driver leaves a dump of a fault in the worker's folder. */
    const char *const *dump_settings;
    /* Where that says the fault was, as a phrase that the caller frees; NULL where there is none.
     */
    char *(*describe_dump)(const char *folder);

    /* ---- Failures. What a device lacks is a phrase that the caller frees, or NULL. */

    char *(*lacks_before)(const struct device *device, const struct call *call);
    char *(*lacks_after)(const struct device *device, const struct call *call, int status,
                         const char *build_log);
    /* For an error that follows a launch. `call` is NULL for a wait that the script added. */
    bool (*is_device_fault)(const struct script_builder *builder, const struct call *call,
                            int status);
};

extern const struct api_replay *const api_replays[API_ID_COUNT];
