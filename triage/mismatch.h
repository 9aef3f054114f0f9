/* Stores what `compare` has found, with its device table and its cause. */
#pragma once

#include "compare/request.h"
#include "db/db.h"
#include "runner/replay.h"

/* It replays on the devices that gave a value, and checks on the request's checker. */
MUST_CHECK struct error *triage_store_mismatch(struct db *db, const struct report *mismatch,
                                               const struct compare_request *request,
                                               struct diagnosis *diagnosis);
