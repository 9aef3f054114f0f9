/* Looks up, when recording begins, what a signal handler needs of the process. */
#pragma once

#include "collector/recorder/crash/watched.h"

/* Fills the handler's path and the functions in `watched`. */
void surroundings_look_up(void);

/* The absolute path of this library. */
const char *own_path(void);
