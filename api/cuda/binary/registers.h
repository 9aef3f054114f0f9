/* What a cubin says about a kernel's use of registers. Cubins are untrusted in every byte. */
#pragma once

#include <glib.h>

/* For each thread; 0 where the cubin does not say. */
unsigned cubin_registers(GBytes *cubin, const char *symbol);
