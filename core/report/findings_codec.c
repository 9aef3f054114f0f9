#include "core/report/findings_codec.h"

#include "core/trace/codec.h"

/* clang-format off */
static SHAPE(findings,
             STRUCT_FIELD(findings, replays, replay_table),
             STRUCT_FIELD(findings, diagnosis, diagnosis),
             STRUCT_FIELD(findings, reduction, reduction),
             STRUCT_FIELD(findings, checks, export_checks));
/* clang-format on */

static json_t *to_base64(GBytes *bytes)
{
    g_autofree char *text = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return json_string_nocheck(text);
}

static GBytes *from_base64(const json_t *text)
{
    size_t size = 0;
    void *data = json_is_string(text) ? g_base64_decode(json_string_value(text), &size) : NULL;
    return g_bytes_new_take(data, size);
}

static void add_blob(void *digest, void *bytes, void *blobs)
{
    json_object_set_new(blobs, digest, to_base64(bytes));
}

json_t *findings_encode(const struct findings *findings)
{
    json_t *json = shape_to_json(&findings_shape, findings, SET_FIELDS);
    if (!findings->reproducer)
        return json;

    SCOPED(packed_trace) packed = trace_pack(findings->reproducer);
    json_t *blobs = json_object();
    g_hash_table_foreach(packed.blobs, add_blob, blobs);
    json_object_set_new(json, "reproducer",
                        json_pack("{so so}", "lines", to_base64(packed.lines), "blobs", blobs));
    return json;
}

static struct error *decode_trace(const json_t *json, struct trace **trace)
{
    SCOPED(packed_trace) packed = {from_base64(json_object_get(json, "lines")), blob_table_new()};
    json_t *blobs = json_object_get(json, "blobs");

    const char *digest;
    json_t *blob;
    json_object_foreach (blobs, digest, blob)
        g_hash_table_replace(packed.blobs, g_strdup(digest), from_base64(blob));
    return trace_unpack(&packed, trace);
}

/* Rows are stored by these names. */
static struct error *check_names(const struct findings *findings)
{
    FOR_EACH (replay, findings->replays.rows) {
        if (!replay->device)
            return error_new(ERROR_INVALID, "a replay lacks its `device`");
    }
    FOR_EACH (check, findings->checks.rows) {
        if (!check->format)
            return error_new(ERROR_INVALID, "a check of an export lacks its `format`");
    }
    return NULL;
}

struct error *findings_decode(const json_t *json, struct findings *findings)
{
    SCOPED(findings) decoded = {0};
    TRY(shape_from_json(&findings_shape, json, &decoded));
    TRY(check_names(&decoded));

    const json_t *reproducer = json_object_get(json, "reproducer");
    if (reproducer)
        TRY(decode_trace(reproducer, &decoded.reproducer));

    *findings = TAKE(decoded);
    return NULL;
}
