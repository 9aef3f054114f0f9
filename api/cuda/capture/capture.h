#pragma once

#include "collector/recorder/capture.h"

extern const struct api_capture cuda_capture;
