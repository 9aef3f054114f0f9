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
    int signal = field_signal(record->groups[3]);
    if (!signal && !crash_has_frames(&crashes->current))
        signal = crashes->current.fault.signal;

    struct crash *crash = crashes_begin(crashes, record, signal);
    crash->names_process = true;
    crash->circumstances.application.process_id = span_decimal(record->groups[1]);
    circumstances_set(&crash->circumstances.application.name, span_path(record->groups[2]));
    return true;
}

static bool read_heading(struct crashes *crashes, const struct match *record)
{
    struct application *application = &crashes_begin_heading(crashes)->application;
    application->process_id = span_decimal(record->groups[1]);
    circumstances_set(&application->name, span_path(record->groups[2]));
    return true;
}

static bool read_signal(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[1]);
    if (!signal)
        return false;

    struct circumstances *circumstances = &crashes_begin(crashes, record, signal)->circumstances;
    struct match match;
    if (span_find(record->after,
                  "^Timestamp:[A-Za-z]{3}([-\\d]{10})([:\\d]{8})(?:([A-Z]{3,4})\\(|([+-]\\d+))?",
                  &match))
        circumstances_set_time(circumstances, match.groups[1], match.groups[2],
                               match.groups[match.groups[3].length ? 3 : 4]);
    if (span_find(record->after, "Executable:(/.{1,1000}?)(?:ControlGroup|BootID):", &match))
        circumstances_set(&circumstances->application.executable, span_path(match.groups[1]));
    return true;
}

/* "Module libpocl.so.2 from deb pocl-3.1-3.amd64", or "… with build-id 5a…". */
static bool read_module(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    bool is_package = span_starts(record->groups[2], "from");
    circumstances_add_module(&crashes->current.circumstances, record->groups[1], record->groups[3],
                             is_package ? field_take_word(&rest) : (struct span){0});
    return true;
}

const struct rule systemd_rules[] = {
    {NUMBERED_FRAME, read_frame, NULL},
    {"Stacktraceofthread(\\d{1,9}):", read_thread, NULL},
    {"PID:(\\d{1,9})\\((.{1,64}?)\\)(?=UID:|TID:)", read_heading, NULL},
    {"Signal:\\d{1,2}\\(([A-Z]{3,4})\\)", read_signal, NULL},
    {"[Mm]odule([\\w./+-]{1,200}?)(from(?:rpm|deb)|withbuild-id:?([0-9a-f]{16,40}))", read_module,
     NULL},
    {"Process(\\d{1,9})\\((.{1,64}?)\\)ofuser\\d{1,10}"
     "(?:dumpedcore|terminatedabnormallywithsignal\\d{1,2}/([A-Z]{3,4}))",
     read_process, NULL},
    {0},
};
