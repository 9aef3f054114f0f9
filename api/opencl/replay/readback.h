/* Reads a buffer, an image or shared memory at the end of a script. */
#pragma once

#include "runner/script/builder.h"

void readback_add(struct script_builder *builder, const struct script_object *memory,
                  const struct operand *target);
