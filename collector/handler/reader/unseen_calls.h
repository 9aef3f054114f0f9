/* Infers calls that went past the recorder, through a pointer taken straight from the driver. */
#pragma once

#include "collector/handler/reader/reading.h"

/* For a finished trace. */
void unseen_calls_mark(struct reading *reading, const struct inflight_calls *inflight);
