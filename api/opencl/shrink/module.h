/* Smaller SPIR-V modules, by edits to the listing that SPIRV-Tools make and read. */
#pragma once

#include "core/edit/shrinking.h"

extern const struct api_module_edits spirv_edits;
