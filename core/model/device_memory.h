/* The device's allocations that a call can reach. */
#pragma once

#include "core/model/exactness.h"

void id_list_clear(struct id_list *ids);
bool id_list_has(const struct id_list *ids, uint32_t id);

/* Adds it unless it is there. */
void id_list_include(struct id_list *ids, uint32_t id);

/*
 * Whole buffers, images and shared regions, each once. A launch that is given any shared region may
 * follow pointers into all that are live.
 */
struct id_list model_device_memory(const struct model *model, const struct call *call);
