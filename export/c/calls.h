/* A call or a host step as C statements. */
#pragma once

#include "export/listing/listing.h"

void c_write_call(struct listing *listing, const struct call *call);
