/* A call or a host step as Python statements. */
#pragma once

#include "export/listing/listing.h"

void python_write_call(struct listing *listing, const struct call *call);
