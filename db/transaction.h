/* Changes to the database that happen whole or not at all. */
#pragma once

#include "core/base/error.h"

struct db;

/* Runs `work` in one write transaction, durable on return. Inside another, it is a savepoint. */
typedef struct error *db_work(struct db *db, void *context);
MUST_CHECK struct error *db_transact(struct db *db, db_work *work, void *context);
