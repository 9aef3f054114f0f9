/* Python with NumPy and an API's package, as a language for listings. */
#pragma once

#include "export/listing/listing.h"

extern const struct language python_language;
