/* The inputs of the launch at fault, by their names and in their types. */
#pragma once

#include "diagnosis/runs/inputs.h"

/* Its bytes before the call at fault, or NULL. */
const void *element_bytes(struct diagnosis_context *context, const struct element *element);

/* The type of the number there, which it makes the element fit. */
struct number_type element_number(struct diagnosis_context *context, struct element *element);

/* "element 6 of `cells`", "`.x` of element 6 of `points`" */
const char *element_phrase(struct diagnosis_context *context, const struct element *element);

/* "element 6 of `x` (which is NaN)" */
const char *valued_element_phrase(struct diagnosis_context *context, const struct element *element);

/* "`offset` (which is -12)" */
const char *scalar_phrase(struct diagnosis_context *context,
                          const struct launch_argument *argument);

/* Makes it the diagnosis's element, if it is one of the launch that faults. */
void cite_element(struct diagnosis_context *context, const struct element *element);
