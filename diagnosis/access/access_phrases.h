/* A bad access in words: who, where, which memory, and where the index came from. */
#pragma once

#include "diagnosis/context/context.h"
#include "diagnosis/runs/access.h"

/* "In kernel add at line 4, work-item 7 reads `y` out of bounds, …", for the launch at fault. */
const char *access_phrase(struct diagnosis_context *context, const struct bad_access *access);

/* The same for one that lies within its memory, but is not aligned to its size. */
const char *misaligned_phrase(struct diagnosis_context *context, const struct bad_access *access);

/* Their start, with its evidence: "In kernel add at line 4, work-item 7", and that with "reads". */
const char *actor_opening(struct diagnosis_context *context, const struct bad_access *access);
const char *access_opening(struct diagnosis_context *context, const struct bad_access *access);
