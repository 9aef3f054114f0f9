/* Copies all of a buffer, an image or shared memory out of a replay, or into it. */
#pragma once

#include "runner/apis/replay.h"
#include "runner/script/builder.h"

void memory_copy_add(struct script_builder *builder, const struct script_object *memory,
                     const struct script_object *given_queue, enum copy_direction direction,
                     const struct operand *host);
