/* Turns one raw argument of a record into a value, by its role in the API table. */
#pragma once

#include "collector/handler/reader/decoder.h"

/* For all roles but those that make objects. */
struct value argument_decode(struct reading *reading, const struct journal_record *record,
                             struct call *call, int position);

/* Attached addresses, as pointers into the regions that they lie in. */
struct value argument_pointers(const struct raw_argument *argument);
