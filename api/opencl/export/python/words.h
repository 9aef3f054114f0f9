#pragma once

#include "export/python/words.h"

extern const struct python_words opencl_python_words;
