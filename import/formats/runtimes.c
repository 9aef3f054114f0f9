/* What AMD's and Intel's GPU runtimes say as they abort; core/report/driver_message.h reads it. */
#include <signal.h>

#include "core/report/driver_message.h"
#include "import/records.h"

enum {
    LONGEST_MESSAGE = 1000
};

static void begin_device_fault(struct crashes *crashes, const struct match *record,
                               struct fault *fault)
{
    struct crash *crash = crashes_begin_api_error(crashes, record, FAULT_DEVICE);
    crash->fault.signal = SIGABRT;
    circumstances_set(&crash->fault.message, TAKE(fault->message));
    if (!crash->fault.has_address) {
        crash->fault.has_address = fault->has_address;
        crash->fault.address = fault->address;
    }
    crash->fault.access = crash->fault.access ?: fault->access;
}

static bool read_message(struct crashes *crashes, const struct match *record)
{
    g_autofree char *text = span_prose(span_part(record_from(record, 0), 0, LONGEST_MESSAGE));
    SCOPED(fault) fault = {0};
    SCOPED(circumstances) said = {0};
    if (!driver_message_read(text, &fault, &said.device))
        return false;

    if (fault.kind == FAULT_DEVICE)
        begin_device_fault(crashes, record, &fault);
    else
        crashes_begin_abort(crashes, record, TAKE(fault.message));
    circumstances_absorb(&crashes->current.circumstances, &said);

    g_autofree char *path = span_path(record->groups[1]);
    if (path && crashes->current.fault.kind != FAULT_DEVICE)
        crash_note(&crashes->current, "The driver gave up in %s.", path);
    return true;
}

/* Later versions of ROCm name the kernel beside the error. */
static bool read_kernel(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    SCOPED(frame) frame = {0};
    field_set_declared_function(&frame, field_take_word(&rest));

    struct crash *crash = crashes_begin_api_error(crashes, record, FAULT_DEVICE);
    circumstances_set(&crash->fault.kernel, TAKE(frame.function));
    return true;
}

static bool precedes_queue_dump(const struct match *match)
{
    return span_find(span_part(match->after, 0, LONGEST_MESSAGE), "VGPU=0x", NULL);
}

const struct rule runtime_rules[] = {
    {"Abortwascalledat\\d{1,9}lineinfile:([^:]{1,500}?\\.(?:cpp|inl|hpp|h))", read_message, NULL},
    {"(?:Memoryaccessfault|HWException)byGPU", read_message, NULL},
    {"(?:Segmentationfault|Unexpectedpagefault)fromGPUat", read_message, NULL},
    {"abortingwith(?:error:HSA_|status:0x)", read_message, NULL},
    {"KernelName:", read_kernel, precedes_queue_dump},
    {0},
};
