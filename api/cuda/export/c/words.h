/* Programs that call CUDA's driver, in what C and C++ have in common. */
#pragma once

#include "export/c/words.h"

extern const struct c_words cuda_c_words;
