/* Lets each client make a minute's worth of requests at once, and then at an even pace. */
#pragma once

#include "core/base/scope.h"

struct rate_limit;

struct rate_limit *rate_limit_new(int per_minute);
void rate_limit_free(struct rate_limit *limit);

/* 0 where the request may go ahead, else the seconds to wait. `now` is in microseconds. */
int rate_limit_admit(struct rate_limit *limit, uint64_t client, gint64 now);
