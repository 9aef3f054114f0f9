/* A few connections to the home's database, which any number of threads take turns with. */
#pragma once

#include "db/db.h"

struct db_pool;

MUST_CHECK struct error *db_pool_open(int size, struct db_pool **pool);
void db_pool_free(struct db_pool *pool);
DEFINE_AUTO(db_pool)

/* Waits until one is free. */
struct db *db_pool_take(struct db_pool *pool);
void db_pool_give_back(struct db_pool *pool, struct db *db);
