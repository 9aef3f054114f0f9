/* Runs a few lines of Python in the application's own interpreter, where it has one. */
#pragma once

#include "source/includes/pack.h"

/*
 * Appends the bytes that the script leaves in `result`; nothing where it fails, or the thread is
 * not Python's. It takes the interpreter's lock, so the caller must hold no other.
 */
void python_code_run(const char *script, struct pack *result);

/* Has the function called, with that lock, when the interpreter begins to end. For one function. */
void python_code_at_exit(void (*function)(void));
