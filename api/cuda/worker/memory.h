/* The rows that make and free memory. Each allocation gets the application's address if it can. */
#pragma once

#include "api/cuda/worker/driver.h"

word memory_allocate(word address, word size, int *status);
word memory_allocate_pooled(word address, word size, int *status);
word memory_map(word address, word size, int *status);
word memory_allocate_managed(word address, word size, int *status);
word memory_allocate_pinned(word address, word size, int *status);
int memory_free(word address);

/* Whether the bytes start in an allocation and reach past its end, which the driver would refuse.
 */
bool memory_is_overrun(word address, word size);
