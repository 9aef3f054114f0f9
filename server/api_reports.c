/* Stored reports, their exports, and pasted text. */
#include "db/findings.h"
#include "db/reports.h"
#include "export/export.h"
#include "server/routes.h"
#include "triage/intake/paste.h"
#include "view/view.h"

struct error *get_reports(struct request *request)
{
    struct report_filter filter = {
        .bucket = request_parameter(request, "bucket"),
        .device = request_parameter(request, "device"),
        .driver = request_parameter(request, "driver"),
    };
    int64_t limit = 0;
    TRY(request_number(request, "since", INT64_MAX, &filter.since));
    TRY(request_limit(request, &limit));
    filter.limit = (int)limit;

    SCOPED(report_rows) reports = {0};
    TRY(db_list_reports(request->db, &filter, &reports));
    reply_list(request, "reports", &report_row_shape, &reports.rows);
    return NULL;
}

static struct error *load_report(const struct request *request, struct report **report)
{
    g_autofree char *id = NULL;
    TRY(db_resolve_report(request->db, request->parts[0], &id));
    return db_load_report(request->db, id, report);
}

struct error *get_report(struct request *request)
{
    AUTO(report) report = NULL;
    SCOPED(view) view = {0};
    TRY(load_report(request, &report));
    TRY(view_load(request->db, report, &view));
    reply_json(request, view_to_json(&view));
    return NULL;
}

struct error *delete_report(struct request *request)
{
    TRY(db_remove_report(request->db, request->parts[0]));
    request->reply.status = MHD_HTTP_NO_CONTENT;
    return NULL;
}

static struct error *make_export(const struct request *request, const struct export_format **format,
                                 struct exported *exported)
{
    AUTO(report) report = NULL;
    SCOPED(findings) findings = {0};
    TRY(export_format_find(request->parts[1], format));
    TRY(load_report(request, &report));
    TRY(db_load_known_findings(request->db, report, &findings));

    struct export_request wanted = {.report = report, .findings = &findings};
    return (*format)->write(&wanted, exported);
}

struct error *get_export(struct request *request)
{
    const struct export_format *format = NULL;
    SCOPED(exported) exported = {0};
    TRY(make_export(request, &format, &exported));

    static const char *const headers[SIDE_FILE_KINDS] = {
        [SIDE_DATA] = "Crashtool-Data-File",
        [SIDE_MODULE] = "Crashtool-Module-File",
    };
    FOR_EACH_SIDE_FILE (file, exported.beside)
        reply_header(request, headers[file - exported.beside.of], "%s", file->name);
    reply_download(request, exported.file_name ?: format->file_name, format->media_type,
                   exported.contents);
    return NULL;
}

static struct error *get_side_file(struct request *request, enum side_file_kind kind,
                                   const char *word)
{
    const struct export_format *format = NULL;
    SCOPED(exported) exported = {0};
    TRY(make_export(request, &format, &exported));
    const struct side_file *file = &exported.beside.of[kind];
    if (!file->name)
        return error_new(ERROR_NOT_FOUND, "this export needs no %s file", word);

    reply_download(request, file->name, "application/octet-stream", file->contents);
    return NULL;
}

struct error *get_export_data(struct request *request)
{
    return get_side_file(request, SIDE_DATA, "data");
}

struct error *get_export_module(struct request *request)
{
    return get_side_file(request, SIDE_MODULE, "module");
}

struct error *get_formats(struct request *request)
{
    json_t *formats = json_array();
    for (const struct export_format *format = export_formats; format->name; format++)
        json_array_append_new(formats,
                              json_pack("{ss ss ss}", "name", format->name, "file_name",
                                        format->file_name, "media_type", format->media_type));

    reply_json(request, json_pack("{so}", "formats", formats));
    return NULL;
}

struct error *post_paste(struct request *request)
{
    g_autoptr(GBytes) text = NULL;
    SCOPED(imported) imported = {0};
    TRY(request_bytes(request, &text));
    TRY(paste_store(request->db, text, &imported));

    request->reply.status = MHD_HTTP_CREATED;
    reply_shape(request, &imported_shape, &imported);
    return NULL;
}
