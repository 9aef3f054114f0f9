/* Finds the loop in which a kernel hangs, the work-item, and the values that keep it there. */
#pragma once

#include "diagnosis/context/context.h"

struct endless_loop {
    /* "in kernel walk at line 7, work-item 3 never leaves the loop, …"; NULL where none was found.
     */
    const char *phrase;
    bool is_programs_own; /* it is shown to have no end, and not by one driver's doing */
};

/* The launch that it finds becomes the call at fault, and the evidence gets the loop. */
struct endless_loop find_endless_loop(struct diagnosis_context *context);
