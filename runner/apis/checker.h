/* An API's checker: a driver that tells of a kernel's mistakes. api/checker.c lists each API's. */
#pragma once

#include "core/trace/table.h"

struct checker_finding_list;
struct device_list;

struct api_checker {
    const char *platform; /* as in its device_info */

    /* Adds it to the drivers, where it is installed and not among them. */
    void (*find)(struct device_list *drivers);

    /* NAME=VALUE, for the slower checks. */
    const char *races_setting;
    const char *uninitialized_setting;

    /* From all that a replay printed. It leaves `place`, `object` and `offset` unset. */
    struct checker_finding_list (*parse)(const char *output);

    /* An address belongs to the buffer whose start is nearer than this. */
    int64_t buffer_reach;
};

extern const struct api_checker *const api_checkers[API_ID_COUNT];
