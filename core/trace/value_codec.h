/* Values as JSON, for codec.c. Bytes too long to stand in a line go into a table of blobs. */
#pragma once

#include "core/base/json.h"
#include "core/trace/value.h"

struct blob_writer {
    GHashTable *blobs;   /* from a digest's text to its GBytes */
    GHashTable *digests; /* from a GBytes' address to that text, so that each is hashed once */
};

/* Adds "text", "hex" or "blob" to the object. */
void bytes_to_json(GBytes *bytes, struct blob_writer *writer, json_t *object);

/* Leaves `bytes` as it was where the object has none of the three. */
MUST_CHECK struct error *bytes_from_json(const json_t *object, GHashTable *blobs, GBytes **bytes);

json_t *value_to_json(const struct value *value, struct blob_writer *writer);

/* NULL gives VALUE_NULL. The caller clears `value`, after a failure too. */
MUST_CHECK struct error *value_from_json(const json_t *json, GHashTable *blobs,
                                         struct value *value);
