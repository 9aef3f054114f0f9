/* trace.jsonl. */
#include "core/trace/codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/random_trace.h"

enum {
    SEEDS = 200,
    CALLS = 6
};

void write_seeds(void)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(trace) trace = random_trace(seed, CALLS);
        SCOPED(packed_trace) packed = trace_pack(trace);
        add_seed(g_bytes_get_data(packed.lines, NULL), g_bytes_get_size(packed.lines));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(packed_trace) packed = {g_bytes_new_static(data, size), blob_table_new()};
    AUTO(report) report = report_new();
    report->content = CONTENT_DATA;
    g_clear_pointer(&report->trace, trace_free);

    AUTO(error) error = trace_unpack(&packed, &report->trace);
    if (error)
        return 0;

    FOR_EACH (call, report->trace->calls)
        report->fault.call_number = (*call)->began;
    use_report(report);
    return 0;
}
