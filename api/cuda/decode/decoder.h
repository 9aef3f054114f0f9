#pragma once

#include "collector/handler/reader/decoder.h"

extern const struct api_decoder cuda_decoder;
