/* What the ways into an application need of the recorder. */
#pragma once

#include "api/opencl/table/types.h"
#include "core/journal/journal.h"

/*
 * A table of `entries` functions that record each call and forward it to `next`, which is copied.
 * Where `next` has no function, neither has the table. Only the first caller gets one, so that no
 * call is recorded twice; later ones get NULL, as do all where there can be no journal.
 */
const cl_icd_dispatch *recorder_wrap(const cl_icd_dispatch *next, size_t entries);

/* For whoever got that table, once the functions that it forwarded to have been unloaded. */
const cl_icd_dispatch *recorder_wrap_anew(const cl_icd_dispatch *next, size_t entries);

/* This process's journal, made if need be (which calls crash_start()); NULL where that fails. */
struct journal *recorder_journal(void);
