/* Turns the addresses of one process into frames, from the ELF and DWARF of the files it mapped. */
#pragma once

#include "core/stack.h"

enum symbol_detail {
    SYMBOLS_FULL,  /* names, lines, inlined frames and arguments, from separate debug files too */
    SYMBOLS_QUICK, /* the same, but only from what the mapped files hold: many times faster */
};

struct symbols;

/* `maps` is the text of /proc/PID/maps; the process need not live. */
struct symbols *symbols_new(const char *maps, enum symbol_detail detail);
void symbols_free(struct symbols *symbols);
DEFINE_AUTO(symbols)

/* Appends the frame of a return address to the stack, after those inlined into it. */
void symbols_add_caller(struct symbols *symbols, uint64_t return_address, struct stack *stack);
