/* What the worker asks of an API. api/worker.c lists each API's. */
#pragma once

#include "runner/script/format.h"

/* Every parameter is an integer or a pointer, which Linux's 64-bit conventions pass as a word. */
typedef uint64_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);

#define ANY_FUNCTION(function) ((any_function *)(void (*)(void))(function))

/* The handles of the one driver that the environment lets this process see. */
struct driver {
    word platform;
    word device;
};

struct api_worker {
    /* Writes a key file with a group for each device, for runner/devices/probe.c. */
    bool (*describe)(int descriptor);
    /* Loads the driver, and takes its device of that index. */
    bool (*open)(unsigned index, struct driver *driver);
    /* Builds a small kernel, so that the compiler is set up before any fork. */
    bool (*warm_up)(const struct driver *driver);

    /* By a step's action: each of the API's calls, ACTION_POLL and ACTION_LOCATE. */
    any_function *const *functions;
    /* After one of its calls: keeps the log of a failed build, and gives the step's status. */
    int (*finish_call)(const struct step *step, const word *arguments, word result, int status);
    /* The address of a function of that signature, which calls executor_run_callback(). */
    word (*callback)(enum api_callback signature);
    /* The name of an error code, or NULL. */
    const char *(*status_name)(int status);
};

extern const struct api_worker *const api_workers[API_ID_COUNT];
