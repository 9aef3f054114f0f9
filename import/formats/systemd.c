/*
 * systemd-coredump, in the journal and in `coredumpctl info`. It lists the faulting thread first.
 *
 *     Process 812 (app) of user 1000 dumped core.
 *     Stack trace of thread 815:
 *     #0  0x00007f3b2a41a35f n/a (libpocl.so.2 + 0x4a35f)
 */
#include "import/records.h"

#define UNKNOWN "n/a"
#define PAGER_MARK '>'

static bool is_unknown(struct span name)
{
    return name.length == strlen(UNKNOWN) && span_starts(name, UNKNOWN);
}

/* Unlike LLVM and the sanitizers, it puts blanks around the plus. */
static bool has_spaced_offset(const struct match *place)
{
    struct span plus = place->groups[3];
    return plus.length && plus.gaps[0] > GAP_CUT && plus.gaps[1] > GAP_CUT;
}

static void set_place(struct frame *frame, const struct match *place)
{
    if (!is_unknown(place->groups[1]))
        field_set_function(frame, place->groups[1]);

    /* What a pager has cut short would be another name or number. */
    bool is_cut = span_at(span_last(place->groups[0], 1), 0) == PAGER_MARK;
    if (!is_unknown(place->groups[2]) && (!is_cut || place->groups[3].length))
        frame->module = span_path(place->groups[2]);
    if (!is_cut)
        frame->offset = span_hex(span_from(place->groups[3], strlen("+0x")));
}

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    static const char place[] = "^([^(]{1,1000})\\(([^()>]{0,1000}?)(\\+0?x?[0-9a-f]{0,16})?[)>]";

    struct frame frame = {0};
    struct span rest = record_from(record, 2);
    if (!span_take_address(&rest, &frame.address))
        return false;

    struct match match;
    struct crash *crash = &crashes->current;
    bool has_place = span_find(rest, place, &match);
    bool is_gdbs = span_starts(rest, "in") && rest.gaps[strlen("in")] > GAP_CUT;
    if (is_gdbs || (!crash->is_from_systemd && !(has_place && has_spaced_offset(&match))))
        return false;

    if (has_place)
        set_place(&frame, &match);
    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    crash->is_from_systemd = true;
    crash->is_core = true;
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    struct thread *thread = crashes_enter_thread(crashes, UNNUMBERED);
    thread->id = span_decimal(record->groups[1]);

    struct crash *crash = &crashes->current;
    if (crash->names_process && !crash->faulting_thread)
        crash->faulting_thread = thread->number;
    crash->is_from_systemd = true;
    crash->is_core = true;
    return true;
}

/* Only some versions name the signal here; others have done so in a line before. */
static bool read_process(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[2]);
    if (!signal && !crash_has_frames(&crashes->current))
        signal = crashes->current.fault.signal;

    struct crash *crash = crashes_begin(crashes, record, signal);
    crash->names_process = true;
    if (!crash->program)
        crash->program = span_path(record->groups[1]);
    return true;
}

const struct rule systemd_rules[] = {
    {NUMBERED_FRAME, read_frame},
    {"Stacktraceofthread(\\d{1,9}):", read_thread},
    {"Process\\d{1,9}\\((.{1,64}?)\\)ofuser\\d{1,10}"
     "(?:dumpedcore|terminatedabnormallywithsignal\\d{1,2}/([A-Z]{3,4}))",
     read_process},
    {0},
};
