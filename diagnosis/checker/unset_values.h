/*
 * Tests what the checker says of uninitialized values, which is often wrong for vectors and images.
 * A message counts only if it ends once all memory is initialized, and if what the launch computes
 * changes with the value that the memory is given.
 */
#pragma once

#include "diagnosis/checker/retrial.h"

/* Marks the messages that do not count as false alarms. False where true ones may be among them. */
bool test_unset_values(const struct retrial *test, struct checker_finding_list *findings);
