/* A call's arguments as C expressions, by the roles that the API table gives them. */
#pragma once

#include "export/c/words.h"

/*
 * Whatever the value, the expression suits the parameter's type. One that needs a declaration adds
 * it to the step. Returned handles land in `made`, which the caller declares.
 */
const char *c_argument(struct listing *listing, const struct call *call, int position);

/* An object, or whatever else the value is, as a handle of that kind. */
const char *c_handle(struct listing *listing, const struct value *value, enum object_kind kind);

/* A wild address as that type, or else NULL. */
const char *c_address(struct listing *listing, const char *type, const struct value *value);

/* Room for what the call gives back there. */
const char *c_pointer(struct listing *listing, const struct value *value);
const char *c_output(const struct c_argument *argument);
