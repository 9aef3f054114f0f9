/* Checks what crashtool needs of this machine, and says how to mend what is lacking. */
#pragma once

#include "core/base/shape.h"

enum health {
    HEALTH_OK,
    HEALTH_WARNING, /* the main job works, with less to show */
    HEALTH_FAILED,
};

extern const char *const health_names[];

struct checkup_item {
    char *name;
    enum health health;
    char *finding;
    char *remedy; /* or NULL */
};
DECLARE_SHAPE(checkup_item)

struct checkup {
    LIST_OF(struct checkup_item) checks;
};
DECLARE_SHAPE(checkup)

struct checkup doctor_examine(void);
