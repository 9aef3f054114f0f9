/* An image, as the call that makes it describes it. */
#pragma once

#include "source/text/api_results.h"

/* Three sizes, as a transfer of all of it takes them. */
void image_whole_region(const struct call *maker, uint64_t *region);

bool image_pixel_type(const struct call *maker, struct pixel_type *type);
