/* The check of a mismatch's results in C. */
#pragma once

#include "export/listing/results.h"

/* For struct language. */
void c_check_results(struct listing *listing, const struct results_check *check);
