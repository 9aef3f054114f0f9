/* Writes every thread's Python traceback as faulthandler does, with no lock. */
#pragma once

#include <stdbool.h>

/* Whether this process has a Python whose tracebacks can be had. Call it first. */
bool python_tracebacks_look_up(void);

/* SIGNAL-SAFE, but it faults where the interpreter's state is damaged. */
void python_tracebacks_write(int descriptor);
