/* A trace holds the calls of one API. Where a program uses several, it is the one at fault. */
#pragma once

#include "collector/handler/reader/reading.h"

/* `stack` is the faulting thread's. */
enum api_id api_at_fault(const struct reading *reading, const struct stack *stack);
