/* How far a reduction has come. */
#pragma once

#include "core/base/scope.h"

struct progress {
    const char *step;  /* "statements", "confirming" */
    bool is_milestone; /* a step that tries no candidates, and is told of only once */
    uint64_t calls;    /* of the best trace so far, as in struct reduction */
    uint64_t tokens;
    uint64_t data;
    uint64_t candidates;
    double seconds;
};

/* Called from any thread, but never from two at once. */
typedef void progress_listener(const struct progress *progress, void *context);
