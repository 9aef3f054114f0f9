/* What the project adds to Jansson: text of any encoding, 64-bit numbers, and its error type. */
#pragma once

#include <jansson.h>

#include "core/base/error.h"

#define AUTO_JSON __attribute__((cleanup(json_decrefp))) json_t *

/* A string, with invalid UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* A number, or "0x…" where JavaScript would round it. json_read_u64() takes both. */
json_t *json_u64(uint64_t number);
json_t *json_address(uint64_t address);
bool json_read_u64(const json_t *json, uint64_t *number);

MUST_CHECK struct error *json_parse(const char *text, size_t size, json_t **json);

/* Appends the value on one line, without the line's end. */
void json_append(GString *out, const json_t *json);
