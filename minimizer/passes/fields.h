/* The structs of a unit. */
#pragma once

#include "source/clang/unit.h"

/* The struct that a declaration is or points to, or NULL. */
const struct node *declaration_record(const struct unit *unit, const struct node *declaration);
