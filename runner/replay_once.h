/*
 * Replays a trace on a device, in a worker process, and tells what happened. outcome.h judges that.
 * Any number of threads may replay at once. Only our own failures are errors.
 */
#pragma once

#include "runner/devices/devices.h"
#include "runner/result/replay_result.h"
#include "runner/script/options.h"

/* In a fresh process with a cold cache. */
MUST_CHECK struct error *replay_once(const struct trace *trace, const struct device *device,
                                     const struct replay_options *options,
                                     struct replay_result *result);

/*
 * A warm worker, for many replays in a row: it loads the driver once and forks for each replay, on
 * PoCL (with its single-threaded device), Intel's CPU runtime and Oclgrind; on others each replay
 * is fresh. Its replays share one address layout and one cache, so confirm what matters with
 * replay_once(). It serves one thread at a time, and starts anew when the settings of a replay
 * differ from the last.
 */
struct warm_worker;

struct warm_worker *warm_worker_new(const struct device *device);
MUST_CHECK struct error *warm_worker_replay(struct warm_worker *worker, const struct trace *trace,
                                            const struct replay_options *options,
                                            struct replay_result *result);
void warm_worker_free(struct warm_worker *worker);
DEFINE_AUTO(warm_worker)
