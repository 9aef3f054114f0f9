#pragma once

#include "core/edit/operations.h"

extern const struct api_edits cuda_edits;
