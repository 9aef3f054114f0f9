/* Lays out a struct from its tokens, as a device's compiler does. */
#pragma once

#include "source/text/constants.h"

/* Reads the type of one of its fields; `depth` counts the structs around that. */
typedef struct source_type field_reader(const struct macro_scope *scope, const char *written,
                                        int depth);

/*
 * Gives `type` the members, size and alignment of "{ FIELDS }", which may stand among attributes.
 * False, with nothing changed, where a field is not understood.
 */
bool layout_from_text(const struct macro_scope *scope, const char *definition, int depth,
                      field_reader *read_field, struct source_type *type);
