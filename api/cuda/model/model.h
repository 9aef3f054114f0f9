#pragma once

#include "core/trace/api_model.h"

extern const struct api_model cuda_model;
