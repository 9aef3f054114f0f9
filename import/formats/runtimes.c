/* What GPU runtimes and launchers say as a program dies. */
#include <signal.h>

#include "core/base/paths.h"
#include "import/records.h"

/* "Abort was called at 31 line in file:", and the path on the next line. */
static bool read_intel_abort(struct crashes *crashes, const struct match *record)
{
    g_autofree char *path = span_path(record->groups[2]);
    char *message = g_strdup_printf("Abort was called at %s:%d", path_last_name(path),
                                    span_decimal(record->groups[1]));

    struct crash *crash = crashes_begin_abort(crashes, record, message);
    crash->platform = "Intel(R) OpenCL Graphics";
    crash->is_drivers_abort = true;
    string_list_add(&crash->notes, "The driver gave up in %s.", path);
    return true;
}

static bool read_rocm_fault(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = crashes_begin_abort(crashes, record, span_prose(record->groups[0]));
    crash->platform = "AMD Accelerated Parallel Processing";
    crash->fault.kind = FAULT_DEVICE;
    crash->fault.has_address = true;
    crash->fault.address = span_hex(record->groups[1]);
    return true;
}

/* Open MPI writes "Signal: Aborted (6)", and coredumpctl "Signal: 6 (ABRT)". */
static bool read_signal(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[1]);
    if (signal)
        crashes_begin(crashes, record, signal);
    return signal != 0;
}

const struct rule runtime_rules[] = {
    {"Abortwascalledat(\\d{1,9})lineinfile:([^:]{1,500}?\\.(?:cpp|inl|hpp|h))", read_intel_abort},
    {"MemoryaccessfaultbyGPU(?:node-\\d{1,4})?(?:\\([^()]{0,64}\\))?onaddress"
     "(?:\\(nil\\)|0x([0-9a-f]{1,16}))(?:\\([^()]{0,64}\\))?\\.(?:Reason:[^.]{1,200}\\.)?",
     read_rocm_fault},
    {"Signal:(?|([A-Z][a-z]{4,24})\\(\\d{1,2}\\)|\\d{1,2}\\(([A-Z]{3,4})\\))", read_signal},
    {0},
};
