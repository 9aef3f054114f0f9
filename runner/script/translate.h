/* Turns a trace into a script for one device. */
#pragma once

#include "runner/script/builder.h"

/* `builder` starts as zeros, and must be cleared even after a failure. */
MUST_CHECK struct error *script_translate(const struct trace *trace, const struct device *device,
                                          const struct replay_options *options, int descriptor,
                                          struct script_builder *builder);
