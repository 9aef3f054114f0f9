/* Works out which of the worker's threads runs each step, and what the step must wait for. */
#pragma once

#include "runner/script/writer.h"

/* Fills in each step's `next` and `ends_before`, and the header's arrays. */
void script_order_steps(struct script *script);
