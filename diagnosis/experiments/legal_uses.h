/* Uses that an API allows and that drivers get wrong. The fault goes away without them. */
#pragma once

#include "diagnosis/runs/trials.h"

/* Finds the first such use that the fault needs. Each has a name of its own as a rule. */
bool try_legal_uses(struct diagnosis_context *context);

/* The calls of printf that the kernel at fault can reach, as pointers to source_call. */
GPtrArray *find_printfs(const struct diagnosis_context *context);

/* Takes printf out of the kernel at fault. */
void drop_printf(const struct diagnosis_context *context, struct trace *trace);
