/*
 * Writes from many threads, made durable together: whatever arrives while one transaction is being
 * synced goes into the next, so the disk's delay is shared.
 */
#pragma once

#include "db/db.h"

struct group_commit;

/* Takes over the connection. */
struct group_commit *group_commit_new(struct db *db);

/* Nobody may still be in group_commit_run(). */
void group_commit_free(struct group_commit *group);
DEFINE_AUTO(group_commit)

/* Like db_transact(), from any thread. Work that fails is undone, and harms no other. */
MUST_CHECK struct error *group_commit_run(struct group_commit *group, db_work *work, void *context);
