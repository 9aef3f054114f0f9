/*
 * A journal that its process has damaged. A journal is large and mostly empty, so an input lists
 * its other bytes: each run of them follows a struct extent.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "collector/handler/reader/recording.h"
#include "core/base/files.h"
#include "core/trace/check.h"
#include "tests/fuzz/fuzz.h"

enum {
    LARGEST_JOURNAL = 256 << 20
};

struct extent {
    uint32_t offset;
    uint32_t size;
};

/* Only the recorder can make one, so journal_seeds.py writes these. */
void write_seeds(void)
{
}

static void spread(int file, const uint8_t *data, size_t size)
{
    struct extent extent;
    while (size > sizeof extent) {
        memcpy(&extent, data, sizeof extent);
        size_t length = MIN(extent.size, size - sizeof extent);
        g_assert_true(pwrite(file, data + sizeof extent, length, extent.offset % LARGEST_JOURNAL) >=
                      0);

        data += sizeof extent + length;
        size -= sizeof extent + length;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FD memory = memfd_create("journal", 0);
    spread(memory, data, size);

    AUTO(journal_file) file = NULL;
    AUTO(error) error = journal_file_open(memory, &file);
    if (error)
        return 0;

    AUTO(report) report = report_new();
    struct inflight_calls inflight = {0};
    struct recording_request request = {file, .thread_id = recording_blocked_thread(file)};
    recording_read(&request, report, &inflight);
    fault_locate(&report->fault, report_stack(report), &inflight);

    /* Otherwise the report would be written, and then refused. */
    AUTO(error) unsound = trace_check(report->trace);
    if (unsound)
        g_error("%s", unsound->message);
    return 0;
}
