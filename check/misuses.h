/* Finds the misuses of the API in a whole trace, with nothing run. */
#pragma once

#include "check/finding.h"

void find_misuses(const struct report *run, struct finding_list *findings);
