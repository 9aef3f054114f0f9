#include "tests/fuzz/fuzz.h"

#include "core/digest.h"
#include "core/files.h"
#include "core/frames.h"
#include "core/signature.h"
#include "triage/view_calls.h"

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

void use_report(const struct report *report)
{
    SCOPED(signature) signature = report_signature(report);
    SCOPED(string_list) backtrace = stack_lines(report_stack(report), true);

    FOR_EACH (call, report->trace->calls) {
        SCOPED(view_call) text = view_call_of(report->trace, *call);
        SCOPED(view_launch) launch = view_launch_of(report->trace, *call);
    }
}
