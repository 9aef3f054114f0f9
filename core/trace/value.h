/*
 * One argument or result of a recorded call. enum api_role says which kinds suit which parameter.
 * A trace may be a stranger's, so the accessors here take any value and never fail.
 */
#pragma once

#include "core/base/list.h"

enum value_kind {
    VALUE_NULL,    /* a null pointer or handle */
    VALUE_NUMBER,  /* `number`; signed ones are sign-extended */
    VALUE_OBJECT,  /* `object`, whether live or released */
    VALUE_BYTES,   /* `bytes`; as a kernel argument, also the `object` whose handle they are */
    VALUE_LIST,    /* `list` */
    VALUE_POINTER, /* `number` bytes into the region `object`; the call touches `size` bytes */
    VALUE_OUTPUT,  /* a valid pointer whose target needs no record */
    VALUE_WILD,    /* `number`: a handle that no call returned, or an unreadable address */
};

/* How far `bytes` can be trusted. */
enum exactness {
    DATA_EXACT,
    DATA_INEXACT,   /* taken while something else may have been writing it */
    DATA_READ_LATE, /* read out of the process after the fault */
    DATA_MISSING,   /* not kept; zeros stand in */
};

extern const char *const exactness_names[];

struct value {
    enum value_kind kind;
    enum exactness exactness;
    uint32_t object;
    uint64_t number;
    uint64_t size;
    bool is_fed; /* an earlier command fills the memory, so a pointer with no `bytes` leaves it */
    /* For a pointer that is read, the start of its `size` bytes: the rest, or all if NULL, is 0. */
    GBytes *bytes;
    LIST_OF(struct value) list;
};

struct value value_number(uint64_t number);
struct value value_object(uint32_t object);
struct value value_wild(uint64_t address);
struct value value_output(void);
struct value value_bytes(const void *data, size_t size);
struct value value_string(const char *string); /* NULL gives VALUE_NULL */
struct value value_sizes(const uint64_t *sizes, size_t count);

/* Takes a reference to `contents`, which may be NULL. */
struct value value_pointer(uint32_t region, uint64_t offset, uint64_t size, GBytes *contents);

/* Makes `list` a VALUE_LIST and moves `item` to its end. */
void value_append(struct value *list, struct value item);

/* Clears `target` and moves `value` there. */
void value_replace(struct value *target, struct value value);

struct value value_copy(const struct value *value);
bool value_equal(const struct value *a, const struct value *b);
void value_clear(struct value *value);

/* A VALUE_NULL where the list has no such item. */
const struct value *value_item(const struct value *list, size_t index);

size_t value_byte_count(const struct value *value);

/* The bytes up to their first NUL, as a new string; NULL where there are none. */
char *value_text(const struct value *value);
