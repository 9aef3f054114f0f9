/* The environment in which a program is recorded, whichever loader it uses and however. */
#pragma once

#include "collector/supervisor/supervision.h"
#include "core/base/error.h"

/* `socket_name` is where its recorders hand in their journals. */
MUST_CHECK struct error *recorded_environment(const struct supervision *supervision,
                                              const char *socket_name, GStrv *environment);
