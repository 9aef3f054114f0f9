/* A typed function for each call in the API table, and the dispatch table that they make up. */
#pragma once

#include "api/opencl/capture/driver.h"

/*
 * A table of `entries` functions that record each call and forward it to `next`, which is copied.
 * Where `next` has no function, neither has the table. Only the first caller gets one, so that no
 * call is recorded twice; later ones get NULL, as do all where there can be no journal.
 */
const cl_icd_dispatch *recorder_wrap(const cl_icd_dispatch *next, size_t entries);

/* For whoever got that table, once the functions that it forwarded to have been unloaded. */
const cl_icd_dispatch *recorder_wrap_anew(const cl_icd_dispatch *next, size_t entries);
