/* What the application changed about its process, in C. */
#pragma once

#include "export/listing/listing.h"

/* For struct language. */
void c_write_change(struct listing *listing, const struct host_change *change);
