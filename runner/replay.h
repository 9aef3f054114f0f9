/* Replays a report on one device, as often as it takes, for one row of the device table. */
#pragma once

#include "runner/outcome.h"
#include "runner/pass_doubt.h"

struct replay_request {
    const struct report *report;
    const struct trace *trace;            /* NULL for the report's own */
    const struct replay_options *options; /* NULL for replay_options_for(report) */
    int runs;                             /* 0: once, or a few times where the fault may be flaky */
    enum proof proof;
};

/* A row that names the device, with no run in it yet. */
struct replay replay_row_for(const struct device *device);

/* Fails where the report has nothing to replay, or needs a sandbox that cannot be had. */
MUST_CHECK struct error *replay_check(const struct report *report);

/*
 * Our own failures give OUTCOME_ERROR, with the message as detail. `telling`, if not NULL, receives
 * the replay that decided the outcome. Where the report knows only a window of launches, its fault
 * names the one launch, if waiting for each keeps the fault.
 */
struct replay replay_on_device(const struct replay_request *request, const struct device *device,
                               struct replay_result *telling);
