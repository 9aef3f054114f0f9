/* How many bytes of host memory a call touches. A size that overflows comes out as SIZE_MAX. */
#pragma once

#include "collector/recorder/objects/objects.h"

/* Of the call's pointer. The arrays and structs before it must be attached already. */
size_t extent_of_pointer(const struct journal_record *record);

/* The image that a call makes; all zero for other calls. */
struct image_layout extent_image_layout(const struct journal_record *record);

/* Of the whole of that image, as its maker's `host_ptr` holds it. */
size_t extent_of_new_image(const struct journal_record *record);

/* Of a region of an image, in host memory with these pitches; 0 stands for no padding. */
size_t extent_of_image(const struct image_layout *image, const size_t region[3], size_t row_pitch,
                       size_t slice_pitch);
