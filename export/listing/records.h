/* A kernel's struct as a program declares it for the host: flat, and with its padding as fields. */
#pragma once

#include "export/listing/listing.h"

struct record_field {
    char *name;              /* safe in any language */
    struct number_type type; /* a scalar */
    size_t offset;
    size_t count; /* 1 for one that is no array */
};

struct record {
    const char *stem; /* of its name; it lasts as the listing's strings do */
    size_t size;
    LIST_OF(struct record_field) fields; /* with no gaps */
};

/* False for a parameter, which may be NULL, that is or points to no struct of numbers. */
bool record_of(struct listing *listing, const struct source_parameter *parameter,
               struct record *record);
void record_clear(struct record *record);

/* Whether literals of the fields' types give back these bytes of one record. */
bool record_suits(const struct record *record, const void *bytes);

/* For a call that binds a struct whose bytes it suits. */
bool record_bound_by(struct listing *listing, const struct call *call, struct record *record);

/* Its name. Where `*is_new`, the language must add its definition to listing->constants. */
const char *record_name(struct listing *listing, const struct record *record, bool *is_new);

/* How a language writes a field: BEFORE name BETWEEN value, with an array's in OPEN and CLOSE. */
struct field_words {
    const char *before;
    const char *between;
    const char *open;
    const char *close;
};

/* The fields that are not zero, with commas between. */
const char *record_fields_text(struct listing *listing, const struct record *record,
                               const void *bytes, const struct field_words *words);
