/*
 * Keeps `crashtool symbols` at work while the home has debug files. Naming and fetching are a
 * process each, so that neither a slow debuginfod nor a huge or damaged file holds anything up.
 */
#pragma once

#include "db/db.h"

struct symbol_work;

struct symbol_work *symbol_work_new(void);

/* Starts what is due, and waits for nothing. Its processes end with the calling thread. */
MUST_CHECK struct error *symbol_work_tend(struct symbol_work *work, struct db *db);

void symbol_work_free(struct symbol_work *work);
