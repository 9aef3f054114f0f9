/* The parts of a call of the driver in C. Strings last as listing.h says. */
#pragma once

#include "export/c/words.h"

/* A VALUE_POINTER into the device's memory, or any other address as a number. */
const char *driver_address(struct listing *listing, const struct value *pointer);

const char *driver_stream(const struct listing *listing, const struct call *call);

/* Writes a call of that function, whose failure ends the program as the trace's call did. */
void driver_call(struct listing *listing, const struct call *call, const char *function,
                 const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The name of the variable for what a call makes, which is declared first where it has to be. */
const char *driver_result(struct listing *listing, const struct call *call,
                          const struct value *made, enum object_kind kind);

/* Makes the lines of the step in hand, from `start` in its text on, a block of their own. */
void driver_enclose(struct listing *listing, size_t start);
