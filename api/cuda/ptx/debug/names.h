/*
 * A user's name may be any text, or one that the translation uses itself. So the C has it in
 * hexadecimal, and the debug information gets it back between the compiler and the assembler.
 */
#pragma once

#include <stdint.h>

/* An identifier, which `number` keeps apart from others of that name. The caller frees both. */
char *name_encode(const char *name, uint64_t number);
char *names_restore(const char *assembly);
