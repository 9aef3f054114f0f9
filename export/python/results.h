/* The check of a mismatch's results in Python. */
#pragma once

#include "export/listing/results.h"

/* For struct language. */
void python_check_results(struct listing *listing, const struct results_check *check);
