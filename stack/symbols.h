/* Turns the addresses of one process into frames, from the ELF and DWARF of the files it mapped. */
#pragma once

#include "core/report/report.h"
#include "stack/unwind.h"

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

/* Appends the frames of a thread, with their arguments. */
void symbols_add_activations(struct symbols *symbols, const struct activations *activations,
                             struct memory *memory, struct stack *stack);

/* Appends every executable and library, with its build id. */
void symbols_add_modules(struct symbols *symbols, struct report *report);

const struct maps *symbols_maps(const struct symbols *symbols);

/* Of a global in the module whose file name starts so; 0 where there is none. */
uint64_t symbols_address_of(struct symbols *symbols, const char *module, const char *name);
