#pragma once

#include "runner/apis/checker.h"

extern const struct api_checker cuda_checker;
