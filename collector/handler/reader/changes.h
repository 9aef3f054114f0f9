/* Turns the journal's changes of the host into the trace's. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Those that came before the driver started. */
void changes_add_first(struct reading *reading);

/*
 * For each record in order, before its call is added, and then for UINT64_MAX: the changes up to
 * that tick, which hold from the call `number` on. True where there were any.
 */
bool changes_add_due(struct reading *reading, uint64_t tick, uint64_t number);

/*
 * A replay starts the driver before it forks. So the fork stays only where it may have a part in
 * the fault, which must have been located.
 */
void changes_drop_harmless_fork(struct report *report);
