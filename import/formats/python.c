/*
 * Python's faulthandler. An exception's traceback has a comma before "in", and is no crash.
 *
 *     Fatal Python error: Segmentation fault
 *     Current thread 0x00007facf9dd1040 (most recent call first):
 *       File "/src/app.py", line 9 in describe
 */
#include <signal.h>

#include "import/records.h"

enum {
    LONGEST_MESSAGE = 300
};

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    struct match match;
    bool is_bracketed = span_find(rest, "^<\\w{1,32}>", &match);

    struct frame frame = {
        .function = span_solid(is_bracketed ? match.groups[0] : field_take_last_word(&rest)),
        .file = span_path(record->groups[1]),
        .line = span_decimal(record->groups[2]),
    };

    struct crash *crash = &crashes->current;
    if (crash->threads.count == 0 || !crash->threads.items[crash->threads.count - 1].is_python)
        crashes_enter_thread(crashes, UNNUMBERED)->is_python = true;
    crashes_add_frame(crashes, UNNUMBERED, &frame);
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    struct thread *thread = crashes_enter_thread(crashes, UNNUMBERED);
    thread->is_python = true;
    if (span_starts(record->groups[0], "Current"))
        crashes->current.faulting_thread = thread->number;
    return true;
}

static bool read_fatal(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->after);
    struct crash *crash = crashes_begin(crashes, record, signal ? signal : SIGABRT);

    struct match state = {.before = record->after};
    span_find(record->after, "Pythonruntimestate:", &state);
    if (!signal && !crash->fault.message)
        crash->fault.message = span_prose(span_part(state.before, 0, LONGEST_MESSAGE));
    return true;
}

static bool read_timeout(struct crashes *crashes, const struct match *record)
{
    crashes_begin(crashes, record, 0)->fault.kind = FAULT_HANG;
    return true;
}

const struct rule python_rules[] = {
    {"File\"([^\"]{1,1024})\",line(\\d{1,9})in", read_frame},
    {"(?:Currentthread|Thread)0x[0-9a-f]{1,16}(?:\\[[^]]{0,64}\\])?\\(mostrecentcallfirst\\):",
     read_thread},
    {"FatalPythonerror:", read_fatal},
    {"Timeout\\(\\d{1,4}:\\d\\d:[\\d.]{1,12}\\)!", read_timeout},
    {"Extensionmodules:", NULL},
    {0},
};
