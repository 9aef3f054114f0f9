/* The arguments that no role describes in full: structs, and the query for a program's binaries. */
#pragma once

#include "runner/script/builder.h"

bool arguments_put(struct script_builder *builder, const struct call *call, int position,
                   struct operand *operand);
