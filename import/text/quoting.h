/* Removes the ">" of quoted mail, and keeps the ">" that closes a C++ template. */
#pragma once

#include "core/base/scope.h"

/* What one line tells the next. All zero at first. */
struct quoting {
    int open_angles; /* the "<" that wait for their ">" */
    int depth;       /* of the line on which the first of them opened */
};

/* Overwrites the line's quote marks with spaces. Returns where its own text starts. */
char *quoting_remove(struct quoting *quoting, char *line);
