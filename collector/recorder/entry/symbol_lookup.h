/*
 * Where the recorder comes before the C library, its dlsym() gives the recorder's functions in the
 * place of a driver's. Every other lookup goes on as if the caller had made it itself.
 */
#pragma once

/* The C library's dlsym(). */
void *symbol_look_up_plainly(void *library, const char *name);
