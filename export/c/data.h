/* Host memory, numbers and strings in C. Strings last as listing.h says. */
#pragma once

#include "export/c/words.h"
#include "export/listing/records.h"

const char *c_handle_type(const struct listing *listing, enum object_kind kind);
const char *c_number_type(struct listing *listing, const struct number_type *type);

/* The variable's type, ending in a blank or a star, ready for its name. */
const char *c_type_before_name(struct listing *listing, const struct variable *variable);

/* Its name, after its type where this is its declaration. */
const char *c_target(struct listing *listing, const struct variable *variable);

/* An expression for the region's zeroed memory. */
const char *c_allocation(struct listing *listing, const struct variable *region);

/* The name of a constant that holds these numbers, or their place in the file of data. */
const char *c_table(struct listing *listing, const char *stem, const struct elements *elements,
                    GBytes *bytes);

/* An expression for the address of these numbers. */
const char *c_numbers(struct listing *listing, const char *stem, const struct elements *elements,
                      GBytes *bytes);

/* A literal, or the name of a constant if it is long. `bytes` may be NULL. */
const char *c_string(struct listing *listing, const char *stem, GBytes *bytes);

/* The same for the name or the value of a variable of the environment. */
const char *c_setting(struct listing *listing, const char *text);

/* Always the name of a constant. */
const char *c_named_string(struct listing *listing, const char *stem, GBytes *bytes);

/* A compound literal. */
const char *c_record(struct listing *listing, const struct record *record, const void *bytes);

/* For struct language. */
const char *c_literal(struct listing *listing, const struct elements *elements, size_t index);
const char *c_table_item(struct listing *listing, const struct elements *elements, GBytes *bytes,
                         const char *index);
void c_set_records(struct listing *listing, struct slice slice, const struct record *record,
                   const void *bytes);
void c_allocate(struct listing *listing, struct variable *region);
void c_clear(struct listing *listing, struct slice slice);
void c_set_run(struct listing *listing, struct slice slice, const struct elements *elements,
               const struct run *run);
void c_copy(struct listing *listing, struct slice slice, GBytes *bytes);
void c_store_address(struct listing *listing, const struct value *place,
                     const struct value *target);
