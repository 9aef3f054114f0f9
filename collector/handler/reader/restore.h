/* Makes a checkpoint into calls that rebuild the state there. */
#pragma once

#include "collector/handler/reader/reading.h"

/* Once the checkpoint's own calls are steps: gives objects their contents and references. */
void restore_states(struct reading *reading);

/* Once all calls are steps: drops what rebuilds objects that no later call needs. */
void restore_prune(struct reading *reading);
