/* A function's arguments as text. Pointers are shown as addresses: what they point to stays out. */
#pragma once

#include "core/trace/stack.h"
#include "stack/location.h"

/* `function` is `state->function` or one inlined into it. */
void frame_add_arguments(struct frame *frame, Dwarf_Die *function, const struct frame_state *state);
