/* Has a recorded program run on a device of ours, where its API allows that. */
#pragma once

#include "core/base/error.h"
#include "core/base/list.h"

/* Adds NAME=VALUE for the device of that name. `forgives` has a checker let small overruns be. */
MUST_CHECK struct error *program_device_settings(const char *name, bool forgives,
                                                 struct string_list *settings);
