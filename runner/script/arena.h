/* Lays out the memory that stands for the application's: host regions and guarded buffers. */
#pragma once

#include "runner/script/builder.h"

enum {
    GUARD_SIZE = 256 << 10
};

/* Gives those objects their `place`, and adds the steps that open all but the guard pages. */
void arena_plan(struct script_builder *builder);

/* Adds the step after which the region cannot be touched. */
struct step *arena_forbid(struct script_builder *builder, const struct script_object *region);

static inline struct operand operand_in_arena(uint64_t place)
{
    return (struct operand){.kind = OPERAND_ARENA, .number = place};
}
