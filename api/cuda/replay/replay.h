#pragma once

#include "runner/apis/replay.h"

extern const struct api_replay cuda_replay;
