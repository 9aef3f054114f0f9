#include "tests/fuzz/fuzz.h"

#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/model/model.h"
#include "core/report/signature.h"
#include "export/export.h"
#include "source/text/reader.h"
#include "view/calls.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);

static const char *corpus;

/* The corpus folder is the last argument. Given a file, libFuzzer only runs that. */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    corpus = (*arguments)[*count - 1];
    if (g_file_test(corpus, G_FILE_TEST_IS_DIR))
        write_seeds();
    return 0;
}

void add_seed(const void *data, size_t size)
{
    struct digest name = digest_of(data, size);
    g_autofree char *path = g_build_filename(corpus, name.hex, NULL);
    AUTO(error) error = file_write(path, data, size);
    if (error)
        g_error("%s", error->message);
}

static void describe(const struct report *report)
{
    struct signature signature = report_signature(report);
    signature_clear(&signature);

    AUTO(model) model = model_new(report->trace);
    AUTO(source_reader) reader = source_reader_new(model);
    FOR_EACH (call, report->trace->calls) {
        struct view_call text = view_call_of(report->trace, reader, *call);
        struct view_launch launch = view_launch_of(model, reader, *call);
        view_call_clear(&text);
        view_launch_clear(&launch);
    }
}

void use_report(const struct report *report)
{
    describe(report);

    struct export_request request = {.report = report, .findings = &(struct findings){0}};
    for (const struct export_format *format = export_formats; format->name; format++) {
        SCOPED(exported) exported = {0};
        error_free(format->write(&request, &exported));
    }
}
