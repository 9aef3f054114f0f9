/* Host memory, numbers and strings in Python. Strings last as listing.h says. */
#pragma once

#include "export/listing/listing.h"
#include "export/listing/records.h"

/* Flags for listing->needs. */
enum python_need {
    PYTHON_SUPPRESS = 1 << 0,
    PYTHON_ABORT = 1 << 1,
    PYTHON_PENDING = 1 << 2,
    PYTHON_PAGE_OFFSET = 1 << 3,
    PYTHON_GUARD_PAGE = 1 << 4,
    PYTHON_DATA_FILE = 1 << 5,
    PYTHON_ALWAYS = 1 << 6,
    PYTHON_SETTINGS = 1 << 7,
    PYTHON_THREADS = 1 << 8,
    PYTHON_IMAGES = 1 << 9,
    PYTHON_FLOAT_MODE = 1 << 10,
    PYTHON_FORK = 1 << 11,
    PYTHON_RECORD = 1 << 12,
    PYTHON_AT_EXIT = 1 << 13,
    PYTHON_CTYPES = 1 << 14,
    PYTHON_PATHS = 1 << 15,
    PYTHON_OF_API = 1 << 16, /* and those above it */
};

/* Notes the obstacle, and gives an expression to go on with. */
const char *python_refuse(struct listing *listing, const char *what);

/* "np.float32" */
const char *python_number_type(struct listing *listing, const struct number_type *type);

/* "256, np.float32": how NumPy is told the region's length and type. */
const char *python_shape(struct listing *listing, const struct variable *region);

/* The part of a region that a VALUE_POINTER stands for, as an array. */
const char *python_array(struct listing *listing, const struct variable *region,
                         const struct value *pointer);

/* A NumPy scalar or array. */
const char *python_numbers(struct listing *listing, const char *stem,
                           const struct elements *elements, GBytes *bytes);

/* A literal, or the name of a constant if it is long. All but ASCII makes it `bytes`. */
const char *python_string(struct listing *listing, const char *stem, GBytes *bytes);

/* An array of one struct. */
const char *python_record(struct listing *listing, const struct record *record, const void *bytes);

/* For struct language. */
const char *python_literal(struct listing *listing, const struct elements *elements, size_t index);
const char *python_table_item(struct listing *listing, const struct elements *elements,
                              GBytes *bytes, const char *index);
void python_set_records(struct listing *listing, struct slice slice, const struct record *record,
                        const void *bytes);
void python_allocate(struct listing *listing, struct variable *region);
void python_clear(struct listing *listing, struct slice slice);
void python_set_run(struct listing *listing, struct slice slice, const struct elements *elements,
                    const struct run *run);
void python_copy(struct listing *listing, struct slice slice, GBytes *bytes);
void python_store_address(struct listing *listing, const struct value *place,
                          const struct value *target);
