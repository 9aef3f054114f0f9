#include "api/cuda/import/import.h"

#include "api/cuda/core_dump/core_dump.h"
#include "api/cuda/import/errors.h"
#include "api/cuda/import/faults.h"

static bool is_mentioned(struct span text)
{
    return span_find(text, "CUDA|cuda[A-Z]", NULL);
}

static char *triple_text(const uint32_t *numbers)
{
    return g_strdup_printf("(%u,%u,%u)", numbers[0], numbers[1], numbers[2]);
}

/* In the form that cuda-gdb's text gets. */
static char *message_of(const struct core_dump *dump)
{
    g_autofree char *thread = triple_text(dump->thread);
    g_autofree char *block = triple_text(dump->block);
    g_autofree char *words = g_strjoin("; ", dump->exception, dump->detail, NULL);
    return dump->has_thread ? g_strdup_printf("thread %s of block %s: %s", thread, block, words)
                            : g_steal_pointer(&words);
}

static struct error *read_core_dump(int descriptor, struct report *report)
{
    SCOPED(core_dump) dump = {0};
    TRY(core_dump_read(descriptor, &dump));

    report->fault = (struct fault){
        .kind = FAULT_DEVICE,
        .message = message_of(&dump),
        .place = dump.kernel ? PLACE_KERNEL : PLACE_UNKNOWN,
    };
    report->fault.kernel = TAKE(dump.kernel);
    report->device = TAKE(dump.device);
    *list_add(&report->threads) = TAKE(dump.stack);
    if (dump.time > 0 && dump.time < report->time)
        report->time = dump.time;

    g_autofree char *grid = triple_text(dump.grid_size);
    g_autofree char *block = triple_text(dump.block_size);
    if (dump.grid_size[0])
        string_list_add(&report->notes, LAUNCH_NOTE, grid, block);
    if (dump.has_thread && g_str_has_prefix(dump.exception, "Warp"))
        string_list_add(&report->notes,
                        "The exception is a warp's: any of its threads may be at fault.");
    return NULL;
}

const struct api_import cuda_import = {
    .formats = (const struct rule *const[]){cuda_sanitizer_rules, cuda_debugger_rules,
                                            cuda_assertion_rules, cuda_error_rules, NULL},
    .error_sign = CUDA_ERROR_SIGN,
    .is_mentioned = is_mentioned,
    .find_error = cuda_find_error,
    .is_core_dump = core_dump_is_in,
    .read_core_dump = read_core_dump,
};
