/* What the cubins in a core dump say of an address in the GPU's code. */
#pragma once

#include <libelf.h>

#include "core/trace/stack.h"

/* The function that holds it, demangled; or NULL. The caller frees it. */
char *dump_function_at(Elf *dump, uint64_t address);

/* Adds its frame, after one for each function that is inlined there. Lines need -lineinfo or -G. */
void dump_add_frames(Elf *dump, uint64_t address, struct stack *stack);
