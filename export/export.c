#include "export/export.h"

#include "core/base/files.h"
#include "core/report/file.h"
#include "export/program/runnable.h"
#include "export/prose/mail.h"
#include "export/prose/mail_headers.h"
#include "export/prose/markdown.h"

struct error *export_request_check(const struct export_request *request)
{
    g_autoptr(GString) headers = g_string_new(NULL);
    return mail_append_addresses(headers, request);
}

static struct error *write_program(const struct export_request *request, const char *format,
                                   struct exported *exported)
{
    SCOPED(runnable) runnable = {0};
    TRY(runnable_new(request->findings->twin ?: request->report, request->findings, format,
                     &runnable));

    char *file = runnable_file(&runnable);
    *exported = (struct exported){
        .contents = g_bytes_new_take(file, strlen(file)),
        .verdict = runnable_verdict(&runnable),
        .file_name = runnable_file_name(&runnable),
        .beside = TAKE(runnable.text.beside),
    };
    return NULL;
}

static struct error *write_c(const struct export_request *request, struct exported *exported)
{
    return write_program(request, "c", exported);
}

static struct error *write_python(const struct export_request *request, struct exported *exported)
{
    return write_program(request, "python", exported);
}

static struct error *write_report(const struct export_request *request, struct exported *exported)
{
    GBytes *file = NULL;
    TRY(report_file_bytes(request->report, &file));
    *exported = (struct exported){.contents = file};
    return NULL;
}

const struct export_format export_formats[] = {
    {"c", "repro.c", "text/x-c; charset=utf-8", "c", write_c},
    {"python", "repro.py", "text/x-python; charset=utf-8", "python", write_python},
    {"mail", "report.eml", "message/rfc822", "c", mail_write},
    {"markdown", "report.md", "text/markdown; charset=utf-8", "c", markdown_write},
    {"report", "report" REPORT_FILE_SUFFIX, "application/zstd", NULL, write_report},
    {0},
};

struct error *export_format_find(const char *name, const struct export_format **format)
{
    SCOPED(string_list) names = {0};
    for (const struct export_format *known = export_formats; known->name; known++) {
        if (g_strcmp0(known->name, name) == 0) {
            *format = known;
            return NULL;
        }
        string_list_add(&names, "%s", known->name);
    }

    g_autofree char *all = string_list_in_prose(&names);
    return error_new(ERROR_USAGE, "there is no format '%s'; the formats are %s", name ? name : "",
                     all);
}
