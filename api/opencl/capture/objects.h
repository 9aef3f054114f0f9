/* What OpenCL's flags, properties and images say about objects. See collector/recorder/capture.h.
 */
#pragma once

#include "collector/recorder/journal/pending_record.h"
#include "collector/recorder/objects/objects.h"

void objects_describe(struct pending_record *pending, const uint64_t *words,
                      struct live_object *made);

/* Another driver would map an image with other pitches, so the write becomes a transfer. */
bool objects_log_image_write(struct thread *thread, const struct live_object *mapping,
                             uint64_t queue);
