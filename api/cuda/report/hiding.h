/* Hides names in a module, where they may be compressed, or spelt out as numbers. */
#pragma once

#include "core/report/privacy.h"

/* For an image or for PTX. NULL where it holds none. */
GBytes *cuda_hide_in_module(const struct privacy *privacy, GBytes *module);
