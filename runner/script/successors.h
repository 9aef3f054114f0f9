/*
 * Lets a guarded buffer take the pages of one that is gone. A long run makes more buffers than a
 * process may have guard pages, and more bytes than the machine has.
 */
#pragma once

#include "core/model/model.h"

/*
 * From a buffer's id to that of the earlier one whose pages it may have, as pointers. It holds only
 * for a replay that waits for each launch. The `roomy` ones share among themselves.
 */
GHashTable *find_predecessors(const struct model *model, GHashTable *roomy);
