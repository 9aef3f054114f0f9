/* Turns one raw argument of a record into a value, by its role in the API table. */
#pragma once

#include "collector/handler/reader/reading.h"

/* For all roles but those that make objects. */
struct value argument_decode(struct reading *reading, const struct journal_record *record,
                             struct call *call, int position);
