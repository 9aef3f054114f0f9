/* What flows where in OpenCL C, going by names alone. It gives leads, and no proof. */
#pragma once

#include "triage/diagnosis/outline.h"

/*
 * The names that the subscripts of `array` on that line depend on, in the functions that `kernel`
 * reaches. Where the line does not subscript `array`, all its names count. The caller unrefs the
 * set.
 */
GHashTable *names_flowing_into(const struct outline *outline, const char *kernel, int line,
                               const char *array);

/* Whether the kernel stores through its pointer parameter, or hands it to something that might. */
bool may_store_through(const struct outline *outline, const char *kernel, const char *parameter);
