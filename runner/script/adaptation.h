/* The few calls that cannot be replayed as they were recorded. */
#pragma once

#include "runner/script/builder.h"

/*
 * The call to replay in its place, or NULL for the call itself: one device for all, sources with
 * their headers, safe options, guarded buffers. It may add steps that go before, and note what is
 * left out.
 */
struct call *call_adapt(struct staging *staging, const struct call *call);
