/* A report file. The seeds are plain tar, as a change to compressed bytes rarely gets far. */
#include <zstd.h>

#include "core/report/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/random_trace.h"

enum {
    SEEDS = 40,
    CALLS = 4,
    LIMIT = 1 << 20
};

static void add_report(const struct report *report)
{
    static char plain[LIMIT];

    g_autoptr(GBytes) file = NULL;
    g_assert_null(report_file_bytes(report, &file));

    size_t size;
    const void *compressed = g_bytes_get_data(file, &size);
    add_seed(compressed, size);
    add_seed(plain, ZSTD_decompress(plain, sizeof plain, compressed, size));
}

void write_seeds(void)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(report) report = random_report(seed, CALLS);
        report->fault.message = g_strdup("app: /src/a.c:7: f: Assertion `p != 0x7f001000' failed.");
        report->device.platform = g_strdup("Portable Computing Language");
        report->device.driver_version = g_strdup("3.1+debian");

        struct frame *frame = list_add(&list_add(&report->threads)->frames);
        frame->function = g_strdup("_pocl_kernel_add_workgroup");
        frame->module = g_strdup("/home/ann/add/64-1-1/add.so");
        *list_add(&frame->arguments) = (struct pair){g_strdup("p"), g_strdup("0x0")};
        add_report(report);
    }
}

static GBytes *as_report_file(const uint8_t *data, size_t size)
{
    if (report_file_has_magic(data, size))
        return g_bytes_new_static(data, size);

    size_t capacity = ZSTD_compressBound(size);
    char *compressed = g_malloc(capacity);
    return g_bytes_new_take(compressed, ZSTD_compress(compressed, capacity, data, size, 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = as_report_file(data, size);
    AUTO(report) report = NULL;
    AUTO(error) error = report_file_parse(file, LIMIT, &report);
    if (!error)
        use_report(report);
    return 0;
}
