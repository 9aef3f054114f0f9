/* Finds the files that a kernel source includes, as a driver's compiler would. */
#pragma once

#include "source/includes/pack.h"

/*
 * Appends four strings to `headers` for each #include line that leads to a file: the path of the
 * includer (a mark for the source itself), the operand, the file's path and its text. `embedded` is
 * a pack of names that the application supplies itself.
 */
void includes_gather(struct slice source, struct slice options, struct slice embedded,
                     struct pack *headers);
