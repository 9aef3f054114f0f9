/*
 * What Linux and its GPU drivers write to dmesg and the journal:
 *
 *     app[812]: segfault at 8 ip 00007f3b2a41a35f sp 00007ffd4e30 error 4 in libpocl.so.2[7f3b…
 */
#include <signal.h>

#include "import/records.h"

enum {
    PAGE_FAULT_WRITE = 0x2,
    PAGE_FAULT_FETCH = 0x10,
    LONGEST_ENTRY = 1500,
};

/* Later kernels put the offset in the file before the mapping. */
static void add_frame(struct crashes *crashes, const struct match *record, struct span address)
{
    struct frame frame = {.address = span_hex(address)};
    struct match match;
    if (span_find(record->after, "^in([^[]{1,200})\\[(?:([0-9a-f]{1,16}),)?", &match)) {
        frame.module = span_path(match.groups[1]);
        frame.offset = span_hex(match.groups[2]);
    }
    crashes_add_frame(crashes, 0, &frame);
}

/* The name before it is a thread's, and so not always the program's. */
static struct crash *begin(struct crashes *crashes, const struct match *record, int signal)
{
    struct crash *crash = crashes_begin(crashes, record, signal);
    struct thread *thread = crashes_enter_thread(crashes, 0);
    thread->id = span_decimal(record->groups[1]);
    thread->name = span_solid(span_last_word(record->before));
    return crash;
}

static bool read_segfault(struct crashes *crashes, const struct match *record)
{
    struct fault *fault = &begin(crashes, record, SIGSEGV)->fault;
    uint64_t error = span_hex(record->groups[4]);
    fault->has_address = true;
    fault->address = span_hex(record->groups[2]);
    fault->access = error & PAGE_FAULT_WRITE ? ACCESS_WRITE : ACCESS_READ;
    if (error & PAGE_FAULT_FETCH)
        fault->access = ACCESS_EXECUTE;
    add_frame(crashes, record, record->groups[3]);
    return true;
}

static bool read_trap(struct crashes *crashes, const struct match *record)
{
    bool is_protection = span_starts(record->groups[2], "general");
    int signal = span_starts(record->groups[2], "trapdivide") ? SIGFPE : SIGILL;
    struct fault *fault = &begin(crashes, record, is_protection ? SIGSEGV : signal)->fault;
    fault->access = is_protection ? ACCESS_PROTECTION : ACCESS_UNKNOWN;
    add_frame(crashes, record, record->groups[3]);
    return true;
}

/* The runtime's own line about the same fault may stand before or after. */
static struct crash *begin_device_fault(struct crashes *crashes, const struct match *record,
                                        const char *platform, const char *message)
{
    struct crash *crash = &crashes->current;
    if (crash->fault.kind != FAULT_DEVICE)
        crashes_begin_api_error(crashes, record, FAULT_DEVICE);
    circumstances_set(&crash->circumstances.device.platform, g_strdup(platform));
    circumstances_set(&crash->fault.message, g_strdup(message));
    return crash;
}

static void set_address(struct fault *fault, uint64_t address, bool writes)
{
    if (!fault->has_address)
        fault->address = address;
    fault->has_address = true;
    fault->access = fault->access ?: writes ? ACCESS_WRITE : ACCESS_READ;
}

static bool read_amdgpu(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = begin_device_fault(crashes, record, NULL, "amdgpu: page fault");
    struct span entry = span_part(record->after, 0, LONGEST_ENTRY);
    struct match match;
    struct match access;
    if (span_find(entry, "process([^()]{1,32}?)pid(\\d{1,9})", &match))
        circumstances_set(&crash->circumstances.application.name, span_solid(match.groups[1]));
    if (crash->fault.access || !span_find(entry, "startingataddress0x([0-9a-f]{16})", &match))
        return true;

    bool has_access = span_find(entry, "RW:0x([01])", &access);
    set_address(&crash->fault, span_hex(match.groups[1]), has_access && span_hex(access.groups[1]));
    if (!has_access)
        crash->fault.access = ACCESS_UNKNOWN;
    return true;
}

/* 13 is an exception in a kernel, and 31 a bad address. Others tell of the hardware. */
static bool read_xid(struct crashes *crashes, const struct match *record)
{
    g_autofree char *message = g_strdup_printf("NVRM: Xid %d", span_decimal(record->groups[1]));
    struct crash *crash = begin_device_fault(crashes, record, "NVIDIA CUDA", message);
    struct span entry = span_part(record->after, 0, LONGEST_ENTRY);
    struct match match;
    if (span_find(entry, "^pid=(\\d{1,9}),name=([^,]{1,32}),", &match))
        circumstances_set(&crash->circumstances.application.name, span_solid(match.groups[2]));
    if (span_find(entry,
                  "WarpExceptionon\\([^()]{1,40}\\):([A-Za-z]{1,40}?(?:Address|Encoding|Parameter|"
                  "Register))",
                  &match))
        circumstances_set(&crash->detail, span_prose(match.groups[1]));
    if (span_find(entry,
                  "faulted@0x([0-9a-f]{1,8})_([0-9a-f]{8}).{1,80}?ACCESS_TYPE_(?:VIRT_)?(READ)?",
                  &match))
        set_address(&crash->fault, span_hex(match.groups[1]) << 32 | span_hex(match.groups[2]),
                    !match.groups[3].length);
    return true;
}

const struct rule kernel_log_rules[] = {
    {"\\[(\\d{1,9})\\]:segfaultat([0-9a-f]{1,16})ip([0-9a-f]{1,16})sp[0-9a-f]{1,16}error(\\d{1,2})",
     read_segfault, NULL},
    {"\\[(\\d{1,9})\\](generalprotection(?:fault)?|trap(?:invalidopcode|divideerror))ip:([0-9a-f]{"
     "1,16})sp:[0-9a-f]{1,16}error:\\d{1,4}",
     read_trap, NULL},
    {"\\[gfxhub\\d?\\](?:(?:no-)?retry)?pagefault", read_amdgpu, NULL},
    {"NVRM:Xid\\([^()]{1,32}\\):(13|31),", read_xid, NULL},
    {0},
};
