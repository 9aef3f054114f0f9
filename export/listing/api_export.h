/* What an API gives for its traces to be written as programs. api/export.c lists each API's. */
#pragma once

#include "core/trace/trace.h"

struct fault;

struct api_export {
    const struct c_words *c;           /* see export/c/words.h */
    const struct python_words *python; /* see export/python/words.h */

    const char *(*c_file)(const struct trace *trace);  /* "repro.c" */
    char *(*build_command)(const struct trace *trace); /* of `repro`; the caller frees it */

    /* The path of the command's compiler, or NULL where none is installed. The caller frees it. */
    char *(*find_compiler)(void);

    bool has_platforms;          /* a program takes the number of one, before that of the device */
    const char *device_numbers;  /* the command that shows how devices are numbered */
    const char *running_advice;  /* a sentence on those arguments */
    const char *without_device;  /* the command that runs a program where there is none; or NULL */
    const char *range_word;      /* the label of a launch's sizes */
    const char *checker_command; /* that runs a program with all of the checker's checks */

    /* A C program that prints a line for each device: those arguments with colons between, and a
     * name. */
    const char *device_lister;
    const char *device_lister_library;

    /*
     * C that, linked with --wrap for that call, puts the file $OWN_SOURCE in the place of each
     * source that names $OWN_KERNEL. NULL where programs are not built from source as they run.
     */
    const char *source_replacer;
    const char *replaced_call;

    /* Calls whose first argument is the object, and whose others may be 0. */
    call_id finish_queue;
    call_id signal_event;

    /* Puts other calls in the place of those that few devices have, in a portable trace. Or NULL.
     */
    void (*generalize)(struct trace *trace, const struct fault *fault);

    /* Makes a new buffer use this host memory in place. */
    void (*use_host_memory)(struct call *maker);

    /* Whether the call hands the host's pointers to the device as they are. */
    bool (*shares_pointers)(const struct call *call);
};

extern const struct api_export *const api_exports[API_ID_COUNT];
