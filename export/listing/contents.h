/* The host memory and the bytes that calls are given. */
#pragma once

#include "export/listing/listing.h"

/* Writes the steps that allocate the regions that a call mentions, and fill those that it reads. */
void contents_prepare(struct listing *listing, const struct call *call);

/*
 * Bytes that a call reads at once, such as a kernel's argument or a pattern, as the numbers that
 * the kernel takes them for where its source shows that, else as unsigned ones.
 */
struct elements contents_as_numbers(const struct listing *listing, const struct call *call,
                                    const struct value *value);

/* The VALUE_POINTER into SVM that the application's address stands for by now, or a VALUE_NULL. */
struct value contents_address(const struct listing *listing, uint64_t address);

/* An object that the call is given after its last release, or NULL. */
const struct variable *contents_stale_handle(const struct listing *listing,
                                             const struct call *call);

/* A few words on a call that its code does not show, or NULL. They hold no comma or bracket. */
const char *contents_remark(struct listing *listing, const struct call *call);

/* The handle that a call's bytes are, or NULL. */
const struct variable *contents_as_handle(const struct listing *listing, const struct call *call);

/* "points_values": what to call a table for that region, which may be NULL. */
const char *contents_table_stem(struct listing *listing, const struct variable *region);

/* Whether the value is bytes, no handle, of which an aligned word is an address in SVM. */
bool contents_hold_addresses(const struct listing *listing, const struct value *value);
