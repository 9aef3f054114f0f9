/* A bad access in words: who, where, which memory, and where the index came from. */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"

/* "In kernel add at line 4, work-item 7 reads `y` out of bounds, …", for the launch at fault. */
const char *access_phrase(struct diagnosis_context *context, const struct bad_access *access);
