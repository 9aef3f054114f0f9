/*
 * Tells which instruction of a module touches an address, and in which work-item. Drivers drop a
 * module's lines, or merge them. So each access is made to go, in place of that address, to an
 * unmapped one that holds its own number and the work-item's.
 */
#pragma once

#include "source/text/language.h"

/* For struct api_source. */
GBytes *spirv_with_traps(GBytes *bytes, uint64_t address);
bool spirv_read_trap(GBytes *bytes, uint64_t trap, struct module_place *place);
