/* What a text says of the program, the machine and the time of a crash. */
#pragma once

#include "core/report/report.h"
#include "import/text/span.h"

struct circumstances {
    struct application application;
    struct host host;
    struct device_info device;
    int64_t time;
    LIST_OF(struct module) modules;
    LIST_OF(struct pair) packages; /* a library's name, and the package that it came from */
};

void circumstances_clear(struct circumstances *circumstances);

/* Takes over the text, for a field that has none yet. */
void circumstances_set(char **field, char *text);

/* "2024-03-04", "09:12:44", and "+0100" or "CET". A zone that is not known counts as UTC. */
void circumstances_set_time(struct circumstances *circumstances, struct span date, struct span time,
                            struct span zone);

/* Either of the last two may be empty. */
void circumstances_add_module(struct circumstances *circumstances, struct span path,
                              struct span build_id, struct span package);

/* Takes from `other` what is still unknown. */
void circumstances_absorb(struct circumstances *circumstances, struct circumstances *other);

/* Into a new report that has its stacks. */
void circumstances_move(struct circumstances *circumstances, struct report *report);
