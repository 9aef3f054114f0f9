/* Other forms of a portable trace that uses Intel's USM. Calls keep their numbers, objects ids. */
#pragma once

#include "core/edit/portable.h"

enum usm_form {
    USM_ITSELF,
    USM_AS_SVM, /* coarse-grained, which every device with SVM has; the host's stores are copies */
    USM_AS_BUFFERS,
};

bool trace_uses_usm(const struct trace *trace);

/* Where buffers cannot stand for the allocations, it is left as SVM, and this says why; else NULL.
 */
const char *trace_rewrite_usm(struct trace *trace, enum usm_form form);

/* Whether any of its memory is to lie between inaccessible pages, as only a buffer can. */
bool trace_wants_guards(const struct trace *trace);
