/* Does what one step says: a call of the API table, or one of the worker's own actions. */
#pragma once

#include "runner/script/format.h"

/* Gives its status. Results go to their slots, and the log of a failed build to the progress. */
int action_perform(const struct step *step);

/* Waits, within reason, until no other thread has work. */
void action_settle(void);
