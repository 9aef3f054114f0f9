/* The rows of arrays, textures and surfaces. */
#pragma once

#include "api/cuda/worker/driver.h"

word array_create(const word *shape, int *status);
int array_fill(word array, word part, const word *origin, const word *shape, word extent, word host,
               word device);
word texture_create(word number, word array, word memory, const word *resource,
                    const word *sampling, int *status);
word surface_create(word number, word array, int *status);
