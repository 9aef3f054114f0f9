#pragma once

#include "export/c/words.h"

extern const struct c_words opencl_c_words;
