/*
 * Makes a checkpoint: the records that rebuild every object, and the contents of memory as of one
 * point in each queue. A checkpoint is open until the driver has carried out its reads.
 */
#pragma once

#include "collector/recorder/journal/session.h"

/* Under the lock. Whether all contents can be read now, consistently and within the limit. */
bool cut_can_be_whole(size_t limit);

/*
 * While other threads are paused and none is open. Small buffers go first. Gives the bytes read.
 * With `must_supersede`, earlier epochs go even where they hold contents that this one lacks.
 */
size_t cut_with_contents(size_t limit, bool must_supersede);

/* Under the lock, as the last resort: it asks nothing of the driver. */
void cut_without_contents(void);

/* Under the lock. Visits what such a checkpoint would hold, and makes none. */
typedef void record_visitor(const struct journal_record *record, void *context);
void cut_visit_records(record_visitor *visit, void *context);

/* Under the lock. */
void cut_check_seals(void);
bool cut_is_open(void);

/* One that supersedes, with the memory that `is_input` and whatever else is small. */
void cut_with_inputs(size_t limit);
