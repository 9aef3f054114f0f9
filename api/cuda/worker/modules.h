/* The rows of modules and launches. */
#pragma once

#include "api/cuda/worker/driver.h"

word module_load(const char *image, const char *ptx, unsigned count, const char **source,
                 const char *options, int *status);
int module_unload(word module);
word module_function(word module, const char *name, int *status);
word module_global(word module, const char *name, word size, int *status);
int function_set_attribute(word function, unsigned attribute, int value);
int function_launch(word stream, word function, const word *grid, const word *block,
                    unsigned shared, word *arguments, word packed, const word *cluster,
                    unsigned cooperative);
