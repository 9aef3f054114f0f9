/* The macros that a device's compiler predefines, as far as a source asks about them. */
#pragma once

#include "source/clang/unit.h"
#include "source/text/language.h"

/* The device that sources are read for. All zero is none in particular. Threads may share it. */
struct source_target {
    bool trusted; /* report->trusted */
    const struct device_info *description;

    /*
     * Runs a string_probe() on `device` and gives its buffer, or NULL. Without it, or where it
     * fails, the description decides. runner/source_target.h sets these.
     */
    GBytes *(*run_probe)(const struct source_target *target, const struct trace *probe);
    const void *device;

    GMutex mutex;
    GHashTable *answers; /* of the device, by options and name */
};

void source_target_clear(struct source_target *target);

struct macro_list device_macros(struct source_target *target, const struct unit *unit);
void macro_list_clear(struct macro_list *macros);

/* The lines that give another compiler those macros. The caller frees them. */
char *macro_directives(const struct macro_list *macros);
