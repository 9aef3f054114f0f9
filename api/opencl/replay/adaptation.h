/* The calls of a portable trace that still depend on the device or on the replay's options. */
#pragma once

#include "runner/script/builder.h"

/* The call to replay in its place, or NULL: an older queue, safe options, a guarded buffer. */
struct call *call_adapt(struct script_builder *builder, const struct call *call);

/* See `fit` in runner/apis/replay.h. */
char *trace_fit(struct trace *trace, const struct device *device,
                const struct replay_options *options);
