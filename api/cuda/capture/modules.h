/* Modules, and libraries, which a trace holds as modules. */
#pragma once

#include <stdint.h>

/* The library, for a module that one gave out; else the module itself. */
uint64_t module_known(uint64_t module);
