/* Programs for PyCUDA. */
#pragma once

#include "export/python/words.h"

extern const struct python_words cuda_python_words;
