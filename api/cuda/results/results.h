#pragma once

#include "source/text/api_results.h"

extern const struct api_results cuda_results;
