#include "api/cuda/replay/dumps.h"

#include <fcntl.h>
#include <inttypes.h>

#include "api/cuda/core_dump/core_dump.h"
#include "core/base/files.h"
#include "core/base/paths.h"

#define DUMP_NAME "fault.nvcudmp"

const char *const cuda_dump_settings[] = {
    "CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1", ("CUDA_COREDUMP_FILE=" DUMP_NAME),
    ("CUDA_COREDUMP_GENERATION_FLAGS=skip_global_memory,skip_shared_memory,skip_local_memory,"
     "skip_constbank_memory"),
    NULL};

char *cuda_describe_dump(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DUMP_NAME, NULL);
    AUTO_FD file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    SCOPED(core_dump) dump = {0};
    AUTO(error) error = file >= 0 ? core_dump_read(file, &dump) : NULL;
    if (file < 0 || error || !dump.exception)
        return NULL;

    GString *text = g_string_new(dump.exception);
    const struct frame *frame = dump.stack.frames.items;
    if (frame && frame->file && frame->line)
        g_string_append_printf(text, " at %s:%d", path_last_name(frame->file), frame->line);
    if (dump.kernel_address && dump.code_address >= dump.kernel_address)
        g_string_append_printf(text, ", instruction +%#" PRIx64,
                               dump.code_address - dump.kernel_address);
    if (dump.has_thread)
        g_string_append_printf(text, ", in the warp of thread (%u,%u,%u) of block (%u,%u,%u)",
                               dump.thread[0], dump.thread[1], dump.thread[2], dump.block[0],
                               dump.block[1], dump.block[2]);
    return g_string_free(text, FALSE);
}
