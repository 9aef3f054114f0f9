#pragma once

#include "core/report/api_report.h"

extern const struct api_report cuda_report;
