/*
 * Programs that cache their binaries never show their source again, and no driver gives it back.
 * So the origin of each binary is kept in the home's `sources` folder: a pack of the source, the
 * build options, and then the headers as includes_gather() gives them.
 */
#pragma once

#include "source/includes/pack.h"

/* Any failure is passed over. The oldest entries go when the folder has grown large. */
void source_cache_put(struct slice binary, struct slice origin);

/* False where the binary is unknown. */
bool source_cache_get(struct slice binary, struct pack *origin);
