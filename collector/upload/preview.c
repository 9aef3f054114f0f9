#include "collector/upload/preview.h"

#include "collector/upload/delivery.h"
#include "core/files.h"
#include "core/report_file.h"

/* Its text is null where it is binary. */
static json_t *describe_member(const char *name, GBytes *contents)
{
    size_t size;
    const char *data = g_bytes_get_data(contents, &size);
    bool is_text = size > 0 && g_utf8_validate_len(data, size, NULL);
    return json_pack("{ss sI so}", "name", name, "size", (json_int_t)size, "text",
                     is_text ? json_stringn(data, size) : json_null());
}

static json_t *describe_members(const struct report *report)
{
    g_autoptr(GBytes) json = report_to_json(report);
    SCOPED(packed_trace) packed = trace_pack(report->trace);
    json_t *members = json_pack("[oo]", describe_member("report.json", json),
                                describe_member("trace.jsonl", packed.lines));

    GHashTableIter blobs;
    void *digest;
    void *blob;
    g_hash_table_iter_init(&blobs, packed.blobs);
    while (g_hash_table_iter_next(&blobs, &digest, &blob)) {
        g_autofree char *name = g_strconcat("blobs/", digest, NULL);
        json_array_append_new(members, describe_member(name, blob));
    }
    return members;
}

static struct error *save_file(const char *folder, const char *id, GBytes *file)
{
    g_autofree char *path = g_strconcat(folder, "/", id, REPORT_FILE_SUFFIX, NULL);
    TRY(folder_make(folder));
    return file_replace(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
}

struct error *upload_preview(const struct ticket *ticket, struct report *report, const char *folder,
                             json_t **preview)
{
    SCOPED(sighting) sighting = delivery_prepare(report, ticket->settings.consent);
    g_autoptr(GBytes) file = NULL;
    TRY(report_file_bytes(report, &file));
    if (folder)
        TRY(save_file(folder, report->id, file));

    *preview = json_pack("{ss so ss so sI so}", "id", report->id, "server",
                         json_text(ticket->settings.server), "consent",
                         consent_names[ticket->settings.consent], "signature",
                         shape_to_json(&sighting_shape, &sighting, EVERY_FIELD), "size",
                         (json_int_t)g_bytes_get_size(file), "members", describe_members(report));
    return NULL;
}
