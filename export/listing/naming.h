/*
 * Names that a person would choose: `density_kernel`, `cell_start_buf`, `queue2`. A word from a
 * report always gets a suffix, so that it cannot be a keyword or a name that a header declares.
 */
#pragma once

#include "export/listing/variables.h"

void name_variables(struct variables *variables);
