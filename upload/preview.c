#include "upload/preview.h"

#include "core/base/files.h"
#include "core/report/file.h"
#include "upload/delivery.h"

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
    SCOPED(tar_members) members = report_members_of(report);
    json_t *descriptions = json_array();
    FOR_EACH (member, members)
        json_array_append_new(descriptions, describe_member(member->name, member->contents));
    return descriptions;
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
    SCOPED(crash_summary) summary = delivery_prepare(report, ticket->settings.consent);
    g_autoptr(GBytes) file = NULL;
    TRY(report_file_bytes(report, &file));
    if (folder)
        TRY(save_file(folder, report->id, file));

    json_t *json = json_object();
    json_object_set_new(json, "id", json_text(report->id));
    json_object_set_new(json, "server", json_text(ticket->settings.server));
    json_object_set_new(json, "consent", json_text(consent_names[ticket->settings.consent]));
    json_object_set_new(json, "signature",
                        shape_to_json(&crash_summary_shape, &summary, EVERY_FIELD));
    json_object_set_new(json, "size", json_u64(g_bytes_get_size(file)));
    json_object_set_new(json, "members", describe_members(report));
    *preview = json;
    return NULL;
}
