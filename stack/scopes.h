/* What DWARF says about one instruction: its line, and the functions that it lies in. */
#pragma once

#include <elfutils/libdwfl.h>

#include "core/trace/stack.h"

/* The name, as gdb has it, of the frame that a signal's handler returns to. */
#define SIGNAL_RETURN_FRAME "<signal handler called>"

enum {
    INLINING_LIMIT = 32
};

struct scopes {
    Dwfl_Module *module; /* or NULL */
    bool has_unit;
    Dwarf_Die unit;
    uint64_t bias;
    uint64_t address; /* without the bias */
    /* The function with a frame of its own, then each that is inlined into the one before. */
    Dwarf_Die functions[INLINING_LIMIT];
    size_t count;
};

/* Finds nothing where the module is NULL or has no debug information. */
void scopes_find(struct scopes *scopes, Dwfl_Module *module, uint64_t address);

/* Sets the name, file and line of `functions[level]`; for level 0, also without any. */
void scopes_describe(struct scopes *scopes, size_t level, struct frame *frame);

/* Demangled; NULL where it has none. The caller frees it. */
char *function_name(Dwarf_Die *function);

/* Without parameter types or the suffixes of compilers' clones. The caller frees it. */
char *demangle(const char *symbol);
