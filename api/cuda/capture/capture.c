#include "api/cuda/capture/capture.h"

#include <unistd.h>

#include "api/cuda/capture/contexts.h"
#include "api/cuda/capture/entries.h"
#include "api/cuda/capture/images.h"
#include "api/cuda/capture/nvrtc.h"
#include "api/cuda/capture/streams.h"
#include "collector/recorder/attachments/programs.h"

enum {
    /* A stream may be waiting for this very thread, so the recorder never waits for good. */
    PATIENCE_NANOSECONDS = 2 * 1000 * 1000 * 1000,
    SPIN_NANOSECONDS = 1000 * 1000,
    NAP_MICROSECONDS = 50,
};

static const char *const setting_names[] = {
#define DRIVER_SETTING(name) name,
#include "api/cuda/table/driver_settings.def"
    NULL,
};

static PER_THREAD bool is_idle;

static void note_results(struct pending_record *pending)
{
    if (pending->record->call == CALL_cuModuleLoadData)
        programs_attach_own_headers(pending);
    else
        pending->owner = context_current();
}

static void describe(struct pending_record *pending, const uint64_t *words,
                     struct live_object *made)
{
    (void)words;
    call_id id = pending->record->call;
    if (made->kind == OBJECT_QUEUE) {
        made->queue.marks_progress = true;
        made->queue.reads_block = true;
    } else if (id == CALL_cuMemAllocManaged || id == CALL_cuMemHostAlloc) {
        made->memory.is_fine_grained = true;
    } else {
        made->memory.host = NULL;
    }
}

/* ---- Checkpoints */

static void keep_order(const struct readback_queue *queue)
{
    uint64_t stream = stream_for_driver(queue->handle) ?: STREAM_LEGACY;
    uint64_t start = session_time();
    int status;
    while ((status = DRIVER(cuStreamQuery, stream)) == CODE_CUDA_ERROR_NOT_READY &&
           session_time() < start + PATIENCE_NANOSECONDS) {
        if (session_time() > start + SPIN_NANOSECONDS)
            usleep(NAP_MICROSECONDS);
    }
    is_idle = status == 0;
}

/* Into memory that is not pinned, the copy has ended when the call returns. */
static bool read_back(const struct readback_queue *queue, const struct live_object *memory,
                      void *to)
{
    uint64_t stream = stream_for_driver(queue->handle) ?: STREAM_LEGACY;
    return is_idle && DRIVER(cuMemcpyAsync, to, memory->handle, memory->memory.size, stream) == 0 &&
           DRIVER(cuStreamSynchronize, stream) == 0;
}

static void seal(const struct readback_queue *queue, _Atomic uint64_t *mark)
{
    (void)queue;
    *mark = is_idle;
}

/* ---- Failures */

static bool is_device_fault(const struct journal_record *record, bool waited)
{
    (void)waited;
    return cuda_status_is_sticky(record->status);
}

const struct api_capture cuda_capture = {
    .settings = setting_names,
    .install = nvrtc_listen,
    .has_function = entries_have,
    .stand_in = entries_stand_in,
    .attach = images_attach,
    .note_results = note_results,
    .describe = describe,
    .keep_order = keep_order,
    .read_back = read_back,
    .seal = seal,
    .is_device_fault = is_device_fault,
};
