/* What the types of an expression say about the values that it may take. Zeros where nothing. */
#pragma once

#include <clang-c/Index.h>

#include "source/clang/node.h"

struct conversion conversion_of(CXCursor value, CXCursor parent);
struct bounds bounds_of(CXCursor subscript);

struct number_form number_form_of(CXCursor value);
