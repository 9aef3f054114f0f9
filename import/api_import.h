/* What only one API's tools and bindings print. api/import.c lists each API's. */
#pragma once

#include "core/base/error.h"
#include "core/report/report.h"
#include "import/text/span.h"

enum {
    ERROR_NEARNESS = 600 /* the characters around a message in which its error code may stand */
};

struct rule;

struct api_import {
    const struct rule *const *formats; /* up to a NULL; see records.h */

    /* Matches where one of its error codes may stand. */
    const char *error_sign;

    /* Whether the text names the API, one of its calls or one of its codes. */
    bool (*is_mentioned)(struct span text);

    /* Sets the status from the last code in `before`, and the nearest call that is named. */
    bool (*find_error)(struct span before, struct span after, struct fault *fault);

    /* For an API whose devices dump core: fills in the fault, the stack, the device and the time.
     */
    bool (*is_core_dump)(int descriptor);
    struct error *(*read_core_dump)(int descriptor, struct report *report);
};

extern const struct api_import *const api_imports[API_ID_COUNT];
