/* Attaches the arguments whose form only OpenCL knows: properties, images and colours. */
#pragma once

#include "collector/recorder/journal/pending_record.h"

void arguments_attach_own(struct pending_record *pending, int position);
