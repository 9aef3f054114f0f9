#pragma once

#include "source/text/language.h"

extern const struct api_source cuda_source;
