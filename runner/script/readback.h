/* Reads every live memory object at the end of a script. */
#pragma once

#include "runner/script/builder.h"

/* Adds the steps, and lists the objects in `reads`. */
void readback_stage(struct staging *staging);
