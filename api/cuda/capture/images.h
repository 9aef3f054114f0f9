/* Keeps a module's image, or where it can be read later. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

void images_attach(struct pending_record *pending, int position);

/* Whether it lies in one of the program's own files, as the runtime's do. */
bool image_is_built_in(const void *image);

/* Whether the image that a record of a loaded module has attached holds PTX. */
bool image_kept_has_ptx(const struct journal_record *record, int position);
