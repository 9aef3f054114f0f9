/* What an API gives for its traces to be written as programs. api/export.c lists each API's. */
#pragma once

#include "core/trace/trace.h"

struct api_export {
    const struct c_words *c;           /* see export/c/words.h */
    const struct python_words *python; /* see export/python/words.h */
    const char *device_numbers;        /* the command that shows how devices are numbered */

    /* Calls whose first argument is the object, and whose others may be 0. */
    call_id finish_queue;
    call_id signal_event;

    /* Makes a new buffer use this host memory in place. */
    void (*use_host_memory)(struct call *maker);

    /* Whether the call hands the host's pointers to the device as they are. */
    bool (*shares_pointers)(const struct call *call);
};

extern const struct api_export *const api_exports[API_ID_COUNT];
