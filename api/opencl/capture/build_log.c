#include "api/opencl/capture/build_log.h"

#include <sys/mman.h>

#include "collector/recorder/crash/watched.h"
#include "core/journal/journal.h"

/* A driver gives all of a log or nothing, and warnings may fill more than is kept. */
static void read_device_log(cl_program program, cl_device_id device, char *text, size_t size)
{
    size_t length = 0;
    driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = mmap(NULL, length + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (log == MAP_FAILED)
        return;

    driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    const char *error = strstr(log, "error:");
    const char *line_end = error ? memrchr(log, '\n', error - log) : NULL;
    text_copy(text, size, line_end ? line_end + 1 : log);
    munmap(log, length + 1);
}

void build_log_read(const struct journal_record *record, char *text, size_t size)
{
    bool is_refused = record->status == CL_BUILD_PROGRAM_FAILURE ||
                      record->status == CL_COMPILE_PROGRAM_FAILURE ||
                      record->status == CL_LINK_PROGRAM_FAILURE;
    cl_program program = (cl_program)(record->result ?: record_word(record, MEANS_PROGRAM));
    if (!is_refused || !program)
        return;

    cl_device_id devices[JOURNAL_DEVICES] = {0};
    driver.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < JOURNAL_DEVICES && devices[i] && !strstr(text, "error"); i++)
        read_device_log(program, devices[i], text, size);
}
