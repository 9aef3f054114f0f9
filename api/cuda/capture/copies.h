/* Copies and fills. These two record one that a graph has made already. */
#pragma once

#include "api/cuda/capture/hooks.h"

void copies_record_box(struct driver_call *call, uint64_t stream, const struct cuda_box_copy *copy);
void copies_record_fill(struct driver_call *call, uint64_t stream, const struct cuda_fill *fill);
