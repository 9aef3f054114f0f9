/*
 * crashtool-inspector PROCESS: the worker starts it when a replay faults or hangs. It is a program
 * of its own because it reads a stranger's binaries, and so belongs in the sandbox, and because
 * libunwind must never share a process with a driver.
 */
#include <stdio.h>

#include "core/base/files.h"
#include "core/report/file.h"
#include "runner/script/format.h"
#include "stack/inspect.h"

static struct error *inspect(pid_t process)
{
    g_autofree struct progress *progress = g_new0(struct progress, 1);
    if (pread(PROGRESS_DESCRIPTOR, progress, sizeof *progress, 0) != sizeof *progress)
        return error_from_errno("cannot read the worker's progress");

    bool faulted = progress->ending == WORKER_FAULTED;
    struct inspection_request request = {
        .process = process,
        .snapshot = faulted ? &progress->snapshot : NULL,
        .one_thread = faulted,
        .detail = SYMBOLS_QUICK,
    };
    AUTO(report) report = report_new();
    inspect_process(&request, report);

    size_t size = 0;
    g_autoptr(GBytes) json = report_to_json(report);
    const void *data = g_bytes_get_data(json, &size);
    return descriptor_write_all(INSPECTION_DESCRIPTOR, data, size);
}

int main(int argc, char **argv)
{
    AUTO(error) error = argc == 2 ? inspect((pid_t)strtol(argv[1], NULL, 10))
                                  : error_new(ERROR_USAGE, "only crashtool starts this program");
    if (error)
        fprintf(stderr, "crashtool-inspector: %s\n", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
