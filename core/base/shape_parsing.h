/*
 * JSON text straight into a shape's struct. It gives what json_parse() and shape_from_json() give
 * together, several times as fast, as it builds no tree.
 */
#pragma once

#include "core/base/shape.h"

/* Fills a zeroed `value`. On failure it is cleared again. */
MUST_CHECK struct error *shape_parse(const struct shape *shape, const char *text, size_t size,
                                     void *value);

/* The integer under a key of the outermost object, or 0. Nothing after it is read. */
int64_t json_peek_integer(const char *text, size_t size, const char *key);
