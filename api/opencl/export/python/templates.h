/* How PyOpenCL spells each call. */
#pragma once

#include "export/listing/listing.h"

/* The call as an expression; NULL where PyOpenCL has none for it. */
const char *python_expression(struct listing *listing, const struct call *call);
