/*
 * What cuda-gdb adds to gdb's text, and what the driver prints as it dumps core:
 *
 *     Thread 1 "app" received signal CUDA_EXCEPTION_14, Warp Illegal Address.
 *     [Switching focus to CUDA kernel 0, grid 1, block (3,0,0), thread (32,0,0), device 0, …]
 */
#include "api/cuda/import/faults.h"

#define EXCEPTION                                                                                  \
    "((?:Warp|Lane|Device|Cluster|Invalid)[A-Za-z-]{0,40}?(?:Address(?:Space)?|Instruction|PC|"    \
    "Overflow|Assert|Error|Access|[Pp]resent|Canary))"

static bool read_exception(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = cuda_begin_fault(crashes, record, record->groups[1]);
    struct match match;
    if (span_find(
            record->after,
            "^TheexceptionwastriggeredatPC0x[0-9a-f]{1,16}.{0,2000}?\\(([^():]{1,500}:\\d{1,9})\\)",
            &match)) {
        g_autofree char *place = span_path(match.groups[1]);
        circumstances_set(&crash->detail, g_strconcat("triggered at ", place, NULL));
    }
    return true;
}

static bool read_address(struct crashes *crashes, const struct match *record)
{
    struct fault *fault = &cuda_begin_crash(crashes, record, FAULT_DEVICE)->fault;
    fault->has_address = true;
    fault->address = span_hex(record->groups[1]);
    return true;
}

/* The focus also moves at a breakpoint, and at the user's word. A core's comes before its fault. */
static bool read_focus(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = &crashes->current;
    if (span_starts(record->groups[0], "[Current"))
        crashes_begin_heading(crashes);
    else if (crash->fault.kind != FAULT_DEVICE)
        return false;

    cuda_set_thread(crash, record->groups[2], record->groups[1]);
    gdb_read_stop_frame(crashes, record->after);
    return true;
}

/* The outermost frame is the kernel's. */
static bool read_dump_frame(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = &crashes->current;
    struct span rest = record_from(record, 2);
    struct frame frame = {0};
    if (crash->fault.kind != FAULT_DEVICE || !span_take_address(&rest, &frame.address))
        return false;

    struct span line = span_take_line(&rest);
    struct span name = span_last_word(line);
    line.length -= name.length;
    field_take_source(&line, &frame);
    field_set_declared_function(&frame, name);
    g_free(crash->fault.kernel);
    crash->fault.kernel = g_strdup(frame.function);
    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    return true;
}

const struct rule cuda_debugger_rules[] = {
    {"coredump:Detectedanexceptionoftype(CUDBG_EXCEPTION_[A-Z_]{1,64})", read_exception, NULL},
    {"coredump:#(\\d{1,3})(0x)", read_dump_frame, NULL},
    {"CUDAException:" EXCEPTION, read_exception, NULL},
    {"signalCUDA_EXCEPTION_\\d{1,3},([^.]{1,64})\\.", read_exception, NULL},
    {"Illegalaccesstoaddress(?:\\(@\\w{1,16}\\))?0x([0-9a-f]{1,16})detected", read_address, NULL},
    {"\\[(?:Switchingfocus|Currentfocusset)toCUDAkernel\\d{1,9},grid\\d{1,19},(?:cluster\\([\\d,]{"
     "5,32}\\),)?"
     "block\\(([\\d,]{5,32})\\),thread\\(([\\d,]{5,32})\\)[^]]{0,100}\\]",
     read_focus, NULL},
    {0},
};
