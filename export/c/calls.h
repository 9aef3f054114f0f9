/* A call or a host step as C statements. */
#pragma once

#include "export/listing/listing.h"

void c_write_call(struct listing *listing, const struct call *call);

/* After a line that has set `status`: prints it and aborts, as the application did. */
void c_abort_if_failed(struct listing *listing, const struct call *call);
