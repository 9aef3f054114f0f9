/* The functions of CUDA's driver that the recorder exports, and gives out in the driver's place. */
#pragma once

#include <stdbool.h>

/* Whether the recorder has a function of that name. */
bool entries_have(const char *name);

/* The function to give out for the driver's `real` one of that name. */
void *entries_stand_in(const char *name, void *real);
