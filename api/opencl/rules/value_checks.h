/* The functions of OpenCL C with which diagnosis/runs/watch.h watches values. */
#pragma once

#include "diagnosis/context/api_rules.h"

extern const char loop_macros[];

void define_value_check(GString *text, const struct value_check *check);
