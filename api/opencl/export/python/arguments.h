/* A call's arguments as Python expressions, by the roles that the API table gives them. */
#pragma once

#include "export/listing/listing.h"

/* Notes an obstacle where PyOpenCL has no way to pass the value. */
const char *python_argument(struct listing *listing, const struct call *call, int position);
