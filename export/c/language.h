/* C, as a language for listings. */
#pragma once

#include "export/listing/listing.h"

extern const struct language c_language;
