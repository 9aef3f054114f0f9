/* Lays text out in aligned columns. */
#pragma once

#include "core/base/list.h"

/* One line for each whole row of `cells`, which are UTF-8, with no blanks at its end. */
struct string_list columns_align(const struct string_list *cells, size_t columns,
                                 const char *indent);
