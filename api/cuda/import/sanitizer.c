/*
 * compute-sanitizer, and cuda-memcheck before it. Each line starts with the same mark.
 *
 *     ========= Invalid __global__ read of size 4 bytes
 *     =========     at gather(const float *, long)+0x240 in /src/gather.cu:6
 *     =========     by thread (17,0,0) in block (9001,0,0)
 *     =========     Address 0x7ab7d8c030e4 is out of bounds
 *     =========     Saved host backtrace up to driver entry point at kernel launch time
 *     =========         Host Frame: main [0x14548] in app
 */
#include "api/cuda/import/errors.h"
#include "api/cuda/import/faults.h"

#define MARK "={9}"

/* Up to the next mark; the last line, up to its end. */
static struct span line_of(struct span rest)
{
    struct match match;
    if (span_find(rest, MARK, &match))
        return match.before;
    return rest.gaps[rest.length] == GAP_END ? span_take_line(&rest) : rest;
}

/* ---- Frames */

/* "0x70 in file.cu:6:function(…)" until CUDA 12.2, and "function(…)+0x70 in file.cu:6" since. */
static struct frame device_frame(struct span text)
{
    struct frame frame = {0};
    struct match match;
    if (span_find(text, "^0x([0-9a-f]{1,16})in", &match)) {
        frame.offset = span_hex(match.groups[1]);
        text = match.after;
    }
    if (span_find(text, "^((?:[A-Z]:)?[^:()<]{1,1024}):(\\d{1,9}):", &match)) {
        frame.file = span_path(match.groups[1]);
        frame.line = span_decimal(match.groups[2]);
        text = match.after;
    }

    struct span source = span_from(text, span_find_word(text, "in"));
    text.length -= source.length;
    if (span_take(&source, "in") && !frame.file)
        field_take_source(&source, &frame);
    if (span_find(text, "(?:\\+|\\[|\\((?<=\\)\\().*[^:]:)0x([0-9a-f]{1,16})", &match)) {
        frame.offset = span_hex(match.groups[1]);
        text = match.before;
    }
    field_set_declared_function(&frame, text);
    return frame;
}

/* The outermost of a device's frames is the kernel's. cuda-memcheck gives the first twice. */
static void add_device_frame(struct crashes *crashes, struct span text)
{
    struct crash *crash = &crashes->current;
    SCOPED(frame) frame = device_frame(text);
    const struct thread *thread = crash->threads.items;
    if (thread && thread->frames.count == 1 && thread->frames.items->frame.line == frame.line &&
        g_strcmp0(thread->frames.items->frame.function, frame.function) == 0)
        return;

    g_free(crash->fault.kernel);
    crash->fault.kernel = g_strdup(frame.function);
    crashes_add_frame(crashes, UNNUMBERED, &frame);
}

static bool takes_lines(const struct crash *crash)
{
    return crash->is_api_error && crash->circumstances.device.api == API_CUDA &&
           !crash->is_complete;
}

static bool read_device_frame(struct crashes *crashes, const struct match *record)
{
    if (takes_lines(&crashes->current))
        add_device_frame(crashes, line_of(record->after));
    return true;
}

/* "function in file.c:3 [0x12] in module", with any part left out; or "module (function + 0x3)
 * [0x12]". */
static struct frame host_frame(struct span text)
{
    struct frame frame = {0};
    struct match match;
    if (span_find(text, "\\[0x([0-9a-f]{1,16})\\](?:(?:" MARK ")?in(.+?)(?=" MARK "|$))?",
                  &match)) {
        struct span module = match.groups[2];
        frame.offset = span_hex(match.groups[1]);
        frame.module = span_path(field_take_module(&module));
        text = match.before;
    } else {
        text = line_of(text);
    }

    if (!frame.module && span_find(text, "^([^(]*/[^(]*)(?:\\((.+)\\+0x[0-9a-f]+\\))?$", &match) &&
        span_find_word(text, "in") == text.length) {
        frame.module = span_path(match.groups[1]);
        text = match.groups[2];
    }

    struct span source = span_from(text, span_find_word(text, "in"));
    field_set_declared_function(&frame, span_part(text, 0, text.length - source.length));
    if (span_take(&source, "in"))
        field_take_source(&source, &frame);
    return frame;
}

static bool read_host_frame(struct crashes *crashes, const struct match *record)
{
    SCOPED(frame) frame = host_frame(record_from(record, 1));
    if (takes_lines(&crashes->current))
        crashes_add_frame(crashes, UNNUMBERED, &frame);
    return true;
}

/* A second backtrace belongs to a finding that is not read, such as a leak. */
static bool read_host_heading(struct crashes *crashes, G_GNUC_UNUSED const struct match *record)
{
    struct crash *crash = &crashes->current;
    FOR_EACH (thread, crash->threads) {
        FOR_EACH (entry, thread->frames)
            crash->is_complete |= entry->frame.module != NULL;
    }
    return true;
}

/* ---- Findings */

/* The other tools find mistakes that need not fault. */
static enum violation_kind violation_in(struct span heading)
{
    if (span_starts(heading, "Uninitialized"))
        return VIOLATION_UNINITIALIZED;
    return span_starts(heading, "Barriererror") ? VIOLATION_DIVERGENCE : VIOLATION_NONE;
}

static struct crash *begin_violation(struct crashes *crashes, const struct match *record,
                                     enum violation_kind kind)
{
    struct crash *crash = cuda_begin_crash(crashes, record, FAULT_VIOLATION);
    crash->fault.violation.kind = kind;
    crash->fault.message = span_prose(record->groups[1]);
    return crash;
}

static bool read_finding(struct crashes *crashes, const struct match *record)
{
    struct span heading = record->groups[1];
    struct crash *crash = violation_in(heading)
                              ? begin_violation(crashes, record, violation_in(heading))
                              : cuda_begin_fault(crashes, record, heading);
    struct match access;
    if (span_find(heading, "(read|write|atomic)ofsize", &access))
        crash->fault.access = span_starts(access.groups[1], "read") ? ACCESS_READ : ACCESS_WRITE;
    add_device_frame(crashes, line_of(record_from(record, 2)));
    return true;
}

static bool read_race(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = begin_violation(crashes, record, VIOLATION_DATA_RACE);
    add_device_frame(crashes, line_of(record_from(record, 2)));

    struct match rival;
    if (span_find(record->after,
                  "^[^=]*" MARK "(and(?:Read|Write)accessat[^=]{1,1000}?)\\[\\d+hazards?\\]",
                  &rival))
        crash->detail = span_prose(rival.groups[1]);
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = &crashes->current;
    if (!takes_lines(crash))
        return false;
    cuda_set_thread(crash, record->groups[1], record->groups[2]);

    struct match match;
    if (!span_find(record->after, "^[^=]{0,64}" MARK "(?:Address|Access(?:at|to))(?=0x)", &match))
        return true;

    struct span rest = match.after;
    crash->fault.has_address = span_take_address(&rest, &crash->fault.address);
    g_autofree char *state = span_starts(rest, "is") ? span_prose(line_of(rest)) : NULL;
    g_autofree char *where = span_find(rest, "^[^=]{1,100}" MARK "(?=andis)", &match)
                                 ? span_prose(line_of(match.after))
                                 : NULL;
    if (state)
        circumstances_set(&crash->detail, g_strjoin(" ", "the address", state, where, NULL));
    return true;
}

/* Programs live on after many an error, so one counts only where the text has nothing else. */
static bool read_call(struct crashes *crashes, const struct match *record)
{
    int status = cuda_status_at(record->groups[1]);
    struct crash *crash = &crashes->current;
    if (crash->fault.kind == FAULT_DEVICE || !status) {
        if (cuda_status_is_fault(status) && !crash->fault.status)
            crash->fault.status = status;
        crash->is_complete = true;
        return true;
    }

    bool is_fault = cuda_status_is_fault(status);
    cuda_begin_crash(crashes, record, is_fault ? FAULT_DEVICE : FAULT_FAILED_CALL);
    crash->fault.status = status;
    crash->fault.call = is_fault ? NULL : span_solid(record->groups[2]);
    crash->was_survived = !is_fault;
    return true;
}

/* The patterns take in what would pass for a frame of gdb's or of backtrace_symbols(). */
const struct rule cuda_sanitizer_rules[] = {
    {MARK "(?:Error:)?([A-Z][^=]{3,200})" MARK "at((?:0x[0-9a-f]{1,16}in)?)", read_finding, NULL},
    {MARK "(?:Error|Warning|ERROR|WARN):(Racereportedbetween(?:Read|Write)access)at((?:0x[0-9a-f]{"
          "1,16}in)?)",
     read_race, NULL},
    {MARK "bythread\\(([\\d,]{5,32})\\)inblock\\(([\\d,]{5,32})\\)", read_thread, NULL},
    {MARK "DeviceFrame:", read_device_frame, NULL},
    {MARK "HostFrame:([^=]{0,4000}?\\[0x[0-9a-f]{1,16}\\]|)", read_host_frame, NULL},
    {MARK "Savedhostbacktrace", read_host_heading, NULL},
    {MARK "Programhit(\\w{1,64})\\(error\\d{1,3}\\)[^=]{0,200}?onCUDAAPIcallto(\\w{1,64})",
     read_call, NULL},
    {MARK "(?:ERROR|RACECHECK|LEAK)SUMMARY", NULL, NULL},
    {0},
};
