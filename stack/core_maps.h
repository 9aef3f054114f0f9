/* Decides which of this machine's files are those that a core file's process had mapped. */
#pragma once

#include "stack/core_file.h"

struct core_maps {
    char *text;       /* as /proc/PID/maps has it; files that are not here count as deleted */
    char *executable; /* its path in the process, or NULL */
    struct string_list notes;
};

/* `executable`, which may be NULL, takes the place of the process's own and must be the same. */
MUST_CHECK struct error *core_maps_find(const struct core_file *core, const char *executable,
                                        struct core_maps *maps);
void core_maps_clear(struct core_maps *maps);
