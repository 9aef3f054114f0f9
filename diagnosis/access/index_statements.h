/* The statements that set the variables of a bad index, as the source shows them. */
#pragma once

#include "diagnosis/context/context.h"

/* Adds the nearest of them to the evidence, for the subscripts of a line of the launch at fault. */
void cite_index_statements(struct diagnosis_context *context, int line);
