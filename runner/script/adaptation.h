/* The few calls that cannot be played as they were recorded. */
#pragma once

#include "runner/script/staging.h"

/*
 * The call to play in its place, or NULL for the call itself: one device for all, sources with
 * their headers, safe options, guarded buffers. It may add steps that go before, and note what is
 * left out.
 */
struct call *call_adapt(struct staging *staging, const struct call *call);
