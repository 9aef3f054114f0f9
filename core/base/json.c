#include "core/base/json.h"

#include <inttypes.h>

#define LARGEST_EXACT_DOUBLE (UINT64_C(1) << 53)

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    if (g_utf8_validate(text, -1, NULL))
        return json_string_nocheck(text);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *json_u64(uint64_t number)
{
    if (number > LARGEST_EXACT_DOUBLE)
        return json_address(number);
    return json_integer((json_int_t)number);
}

bool json_read_u64(const json_t *json, uint64_t *number)
{
    if (json_is_integer(json) && json_integer_value(json) >= 0) {
        *number = (uint64_t)json_integer_value(json);
        return true;
    }

    const char *text = json_string_value(json);
    if (!text || !g_str_has_prefix(text, "0x"))
        return false;
    return g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, number, NULL);
}

struct error *json_parse(const char *text, size_t size, json_t **json)
{
    json_error_t problem;
    json_t *parsed = json_loadb(size ? text : "", size, 0, &problem);
    if (!parsed)
        return error_new(ERROR_INVALID, "not valid JSON: %s", problem.text);

    *json = parsed;
    return NULL;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    g_string_append_len(out, piece, (gssize)size);
    return 0;
}

void json_append(GString *out, const json_t *json)
{
    json_dump_callback(json, append_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
}
