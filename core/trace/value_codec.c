#include "core/trace/value_codec.h"

#include <nettle/base16.h>

#include "core/base/digest.h"
#include "core/base/shape.h"

enum {
    LONGEST_INLINE = 256
};

#define LARGEST_PLAIN_NUMBER (INT64_C(1) << 53)

static const char *const kind_names[] = {
    "null", "number", "object", "bytes", "list", "pointer", "output", "wild", NULL,
};

/* clang-format off */
static SHAPE(value,
             ENUM_FIELD(value, kind, kind_names),
             FIELD(value, object),
             FIELD(value, number),
             FIELD(value, size),
             FIELD(value, is_fed));
/* clang-format on */

/* ---- Writing */

static bool is_printable(const char *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (!g_ascii_isprint(data[i]) && data[i] != '\n')
            return false;
    }
    return true;
}

static const char *add_blob(struct blob_writer *writer, GBytes *bytes)
{
    char *name = g_hash_table_lookup(writer->digests, bytes);
    if (!name) {
        struct digest digest = digest_of_bytes(bytes);
        name = g_strdup(digest.hex);
        g_hash_table_insert(writer->digests, bytes, name);
        g_hash_table_replace(writer->blobs, g_strdup(name), g_bytes_ref(bytes));
    }
    return name;
}

void bytes_to_json(GBytes *bytes, struct blob_writer *writer, json_t *object)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);

    if (size > LONGEST_INLINE) {
        json_object_set_new(object, "blob", json_string(add_blob(writer, bytes)));
    } else if (is_printable(data, size)) {
        json_object_set_new(object, "text", json_stringn(size ? data : "", size));
    } else {
        char hex[2 * LONGEST_INLINE];
        base16_encode_update(hex, size, (const uint8_t *)data);
        json_object_set_new(object, "hex", json_stringn(hex, 2 * size));
    }
}

static bool is_plain_number(const struct value *value)
{
    int64_t number = (int64_t)value->number;
    return value->kind == VALUE_NUMBER && value->exactness == DATA_EXACT &&
           number > -LARGEST_PLAIN_NUMBER && number < LARGEST_PLAIN_NUMBER;
}

json_t *value_to_json(const struct value *value, struct blob_writer *writer)
{
    if (value->kind == VALUE_NULL)
        return json_null();
    if (is_plain_number(value))
        return json_integer((json_int_t)value->number);

    if (value->kind == VALUE_LIST) {
        json_t *array = json_array();
        FOR_EACH (item, value->list)
            json_array_append_new(array, value_to_json(item, writer));
        return array;
    }

    json_t *object = shape_to_json(&value_shape, value, SET_FIELDS);
    if (value->exactness != DATA_EXACT)
        json_object_set_new(object, "exactness", json_string(exactness_names[value->exactness]));
    if (value->bytes)
        bytes_to_json(value->bytes, writer, object);
    return object;
}

/* ---- Reading */

static struct error *decode_hex(const char *hex, GBytes **bytes)
{
    size_t length = strlen(hex);
    size_t size = 0;
    g_autofree uint8_t *data = g_malloc(BASE16_DECODE_LENGTH(length) + 1);

    struct base16_decode_ctx state;
    base16_decode_init(&state);
    if (!base16_decode_update(&state, &size, data, length, hex) || !base16_decode_final(&state))
        return error_new(ERROR_INVALID, "bytes that are not hexadecimal");

    *bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    return NULL;
}

struct error *bytes_from_json(const json_t *object, GHashTable *blobs, GBytes **bytes)
{
    const char *text = json_string_value(json_object_get(object, "text"));
    const char *hex = json_string_value(json_object_get(object, "hex"));
    const char *name = json_string_value(json_object_get(object, "blob"));

    if (hex)
        return decode_hex(hex, bytes);

    if (text) {
        *bytes = g_bytes_new(text, strlen(text));
    } else if (name) {
        GBytes *blob = g_hash_table_lookup(blobs, name);
        if (!blob)
            return error_new(ERROR_INVALID, "the blob %.64s is missing", name);
        *bytes = g_bytes_ref(blob);
    }
    return NULL;
}

static struct error *described_from_json(const json_t *json, GHashTable *blobs, struct value *value)
{
    TRY(shape_from_json(&value_shape, json, value));
    TRY(bytes_from_json(json, blobs, &value->bytes));
    if (value->kind == VALUE_BYTES && !value->bytes)
        value->bytes = g_bytes_new(NULL, 0);
    if (value->kind == VALUE_POINTER && value_byte_count(value) > value->size)
        return error_new(ERROR_INVALID, "a pointer with more contents than its size");

    const json_t *exactness = json_object_get(json, "exactness");
    int index = exactness ? name_index(exactness_names, json_string_value(exactness)) : DATA_EXACT;
    if (index < 0)
        return error_new(ERROR_INVALID, "an unknown exactness");
    value->exactness = index;
    return NULL;
}

struct error *value_from_json(const json_t *json, GHashTable *blobs, struct value *value)
{
    if (!json || json_is_null(json))
        return NULL;
    if (json_is_integer(json)) {
        *value = value_number((uint64_t)json_integer_value(json));
        return NULL;
    }
    if (!json_is_array(json))
        return described_from_json(json, blobs, value);

    value->kind = VALUE_LIST;
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *item = json_array_get(json, i);
        if (json_is_array(item))
            return error_new(ERROR_INVALID, "a list inside a list");
        TRY(value_from_json(item, blobs, list_add(&value->list)));
    }
    return NULL;
}
