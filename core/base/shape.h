/*
 * A shape describes a struct once, so that it can be written as JSON, read back, copied and freed.
 * A member's name is its JSON key. On reading, a missing key leaves zero and an unknown key is
 * ignored, so adding a field needs no new format version.
 */
#pragma once

#include <stddef.h>

#include "core/base/json.h"
#include "core/base/list.h"

enum field_type {
    FIELD_BOOL,
    FIELD_INT,
    FIELD_U32,
    FIELD_I64,
    FIELD_U64,
    FIELD_DOUBLE,
    FIELD_STRING,
    FIELD_STRINGS,
    FIELD_ADDRESS,
    FIELD_ENUM,
    FIELD_STRUCT,
    FIELD_LIST,
};

struct field {
    const char *name;
    size_t offset;
    enum field_type type;
    const struct shape *shape; /* of a struct, or of a list's items */
    const char *const *names;  /* of an enum's values; NULL ends them */
};

struct shape {
    size_t size;
    const struct field *fields;
    /* Where the JSON puts a thing otherwise than the struct does, these follow the fields. */
    void (*finish_json)(json_t *json, const void *value);
    void (*finish_value)(void *value);
};

/* clang-format off */
#define FIELD_TYPE_OF(value) _Generic((value),                                                     \
    bool: FIELD_BOOL, int: FIELD_INT, uint32_t: FIELD_U32, int64_t: FIELD_I64,                     \
    uint64_t: FIELD_U64, double: FIELD_DOUBLE, char *: FIELD_STRING,                               \
    struct string_list: FIELD_STRINGS)

#define FIELD_AT(owner, member) #member, offsetof(struct owner, member)

#define FIELD(owner, member) \
    {FIELD_AT(owner, member), FIELD_TYPE_OF(((struct owner *)0)->member), NULL, NULL}
#define ADDRESS_FIELD(owner, member) {FIELD_AT(owner, member), FIELD_ADDRESS, NULL, NULL}
#define ENUM_FIELD(owner, member, names) {FIELD_AT(owner, member), FIELD_ENUM, NULL, names}
#define STRUCT_FIELD(owner, member, of) {FIELD_AT(owner, member), FIELD_STRUCT, &of##_shape, NULL}
#define LIST_FIELD(owner, member, of) {FIELD_AT(owner, member), FIELD_LIST, &of##_shape, NULL}

#define FIELDS(...) (const struct field[]){__VA_ARGS__, {0}}

/* Defines NAME_shape for `struct NAME`. */
#define SHAPE(name, ...) \
    const struct shape name##_shape = {sizeof(struct name), .fields = FIELDS(__VA_ARGS__)}
/* clang-format on */

/* Declares NAME_shape, with NAME_clear() and NAME_copy() built on it. */
#define DECLARE_SHAPE(name)                                                                        \
    extern const struct shape name##_shape;                                                        \
    G_GNUC_UNUSED static inline void name##_clear(struct name *value)                              \
    {                                                                                              \
        shape_clear(&name##_shape, value);                                                         \
    }                                                                                              \
    G_GNUC_UNUSED static inline struct name name##_copy(const struct name *value)                  \
    {                                                                                              \
        struct name copy = {0};                                                                    \
        shape_copy(&name##_shape, &copy, value);                                                   \
        return copy;                                                                               \
    }

enum shape_detail {
    EVERY_FIELD, /* for programs that read our output */
    SET_FIELDS,  /* for storage: leaves out what is zero or empty */
};

json_t *shape_to_json(const struct shape *shape, const void *value, enum shape_detail detail);

/* An array, from a LIST_OF(shape). */
json_t *shape_list_to_json(const struct shape *shape, const void *list, enum shape_detail detail);

json_t *strings_to_json(const struct string_list *strings);

/* Fills a zeroed `value`. On failure it is cleared again. */
MUST_CHECK struct error *shape_from_json(const struct shape *shape, const json_t *json,
                                         void *value);

void shape_copy(const struct shape *shape, void *zeroed, const void *value);
void shape_clear(const struct shape *shape, void *value);

/* For any field but a struct or a list of them. False where it cannot have that value. */
bool field_read_plain(const struct field *field, const json_t *json, void *member);
void field_clear(const struct field *field, void *member);

/* Visits each string that is set, in structs and lists too. The visitor may replace it. */
typedef void string_visitor(char **string, void *context);
void shape_visit_strings(const struct shape *shape, void *value, string_visitor *visit,
                         void *context);

/* The index of `name` among NULL-ended `names`, or -1. */
int name_index(const char *const *names, const char *name);
