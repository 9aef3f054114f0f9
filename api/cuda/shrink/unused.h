/* Marks as gone what nothing in a listing needs. Uses are found by name, whatever the path. */
#pragma once

#include "api/cuda/shrink/listing.h"

/* Whether it does nothing but set its result. A read of memory may fault, and so does more. */
bool ptx_instruction_is_pure(const struct ptx_instruction *instruction);

/* In each function: code that is not reached, values that are not used, and their declarations. */
void ptx_drop_unused_code(struct ptx_listing *listing);

/* The functions and variables that none of these names leads to. */
void ptx_drop_unused_names(struct ptx_listing *listing, const struct string_list *roots);
