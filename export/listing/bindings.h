/* What a call that binds a kernel's argument gives it. */
#pragma once

#include "source/text/reader.h"

/* Whether it gives the argument as bytes, and not as a pointer. */
bool call_binds_bytes(const struct call *call);

/* The object, or 0. Bytes for a number are never a handle. */
uint32_t object_bound_by(struct source_reader *reader, const struct call *call);

/* NULL for no parameter, or one whose name could not stand in a program. */
const char *parameter_plain_name(const struct source_parameter *parameter);
