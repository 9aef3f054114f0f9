/* What it takes to run a part of a launch again with a change, so as to test the checker's word. */
#pragma once

#include "diagnosis/checker/launch_parts.h"
#include "runner/replay_once.h"

struct retrial {
    const struct launch_parts *parts;
    const struct device *checker;
    struct replay_options options; /* under which the checker spoke */

    /* The caller clears the result. */
    struct replay_result (*replay)(void *context, const struct trace *trace,
                                   const struct replay_options *options);
    void *context;
};
