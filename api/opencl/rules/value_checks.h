/* The functions of OpenCL C with which diagnosis/runs/watch.h watches values. */
#pragma once

#include "diagnosis/context/api_rules.h"

void define_value_check(GString *text, const struct value_check *check);
