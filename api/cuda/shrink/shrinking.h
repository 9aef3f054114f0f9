#pragma once

#include "core/edit/shrinking.h"

extern const struct api_shrinking cuda_shrinking;
