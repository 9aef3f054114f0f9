#include "api/cuda/import/faults.h"

struct crash *cuda_begin_crash(struct crashes *crashes, const struct match *record,
                               enum fault_kind kind)
{
    struct crash *crash = crashes_begin_api_error(crashes, record, kind);
    crash->circumstances.device.api = API_CUDA;
    circumstances_set(&crash->circumstances.device.platform, g_strdup(CUDA_PLATFORM));
    return crash;
}

struct crash *cuda_begin_fault(struct crashes *crashes, const struct match *record,
                               struct span words)
{
    struct crash *crash = cuda_begin_crash(crashes, record, FAULT_DEVICE);
    if (!is_assertion_message(crash->fault.message)) {
        g_free(crash->fault.message);
        crash->fault.message = span_prose(words);
    }
    return crash;
}

void cuda_set_thread(struct crash *crash, struct span thread, struct span block)
{
    circumstances_set(&crash->device_thread,
                      g_strdup_printf("thread (%.*s) of block (%.*s)", (int)thread.length,
                                      thread.text, (int)block.length, block.text));
}
