#pragma once

#include "diagnosis/context/api_rules.h"

extern const struct api_rules cuda_rules;
