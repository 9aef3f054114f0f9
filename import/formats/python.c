/*
 * Python's faulthandler, and an exception's traceback, which has a comma before "in". That is a
 * crash only where it ends in an API's error.
 *
 *     Fatal Python error: Segmentation fault
 *     Current thread 0x00007facf9dd1040 (most recent call first):
 *       File "/src/app.py", line 9 in describe
 */
#include <signal.h>

#include "import/records.h"
#include "import/traceback.h"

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
    int signal = field_signal(record->groups[1]);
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

static bool read_traceback(struct crashes *crashes, const struct match *record)
{
    traceback_clear(&crashes->traceback);
    crashes->traceback.start = record->groups[0].text;
    return true;
}

/* The line of source follows the name. A line that is only a word, and no statement, was cut off
 * it. */
static struct span name_at(struct span rest)
{
    struct span name = field_take_word(&rest);
    if (rest.gaps[0] == GAP_LINE) {
        struct span line = span_take_line(&rest);
        if (!span_has_gap(line, GAP_SPACE) &&
            span_find(line,
                      "^(?!(?:pass|raise|return|yield|await|assert|with|for|if|from|import)$)\\w+$",
                      NULL))
            name.length += line.length;
    }
    return name;
}

/* IPython gives the name its parameters. */
static void add_to_traceback(struct crashes *crashes, const struct match *record, struct span file,
                             const char *function)
{
    struct match name = {0};
    span_find(name_at(record->after), "^(?:<\\w{1,32}>|[\\w.]{1,200})", &name);

    struct frame frame = {
        .function = function ? g_strdup(function) : span_solid(name.groups[0]),
        .file = span_path(file),
        .line = span_decimal(record->groups[2]),
    };
    traceback_add(&crashes->traceback, &frame, record);
}

static bool read_traceback_frame(struct crashes *crashes, const struct match *record)
{
    add_to_traceback(crashes, record, record->groups[1], NULL);
    return true;
}

static bool read_cell(struct crashes *crashes, const struct match *record)
{
    add_to_traceback(crashes, record, record->groups[1],
                     record->groups[3].length ? NULL : "<module>");
    return true;
}

static bool read_pytest_frame(struct crashes *crashes, const struct match *record)
{
    struct span file = record->before;
    file.length += record->groups[1].length;
    add_to_traceback(crashes, record, span_last_word(file), NULL);
    return true;
}

const struct rule python_rules[] = {
    {"File\"([^\"]{1,1024})\",line(\\d{1,9})in", read_frame, NULL},
    {"(?:Currentthread|Thread)0x[0-9a-f]{1,16}(?:\\[[^]]{0,64}\\])?\\(mostrecentcallfirst\\):",
     read_thread, NULL},
    {"FatalPythonerror:(Segmentationfault|Aborted|Buserror|Floating|Illegalinstruction)?",
     read_fatal, NULL},
    {"Timeout\\(\\d{1,4}:\\d\\d:[\\d.]{1,12}\\)!", read_timeout, NULL},
    {"Traceback\\(mostrecentcalllast\\)", read_traceback, NULL},
    {"File(?|\"([^\"]{1,1024})\",line|([~/][^:\"]{1,300}\\.pyx?):)(\\d{1,9}),in",
     read_traceback_frame, NULL},
    {"Cell(In\\[\\d{1,6}\\]),line(\\d{1,4})(,in)?", read_cell, NULL},
    {"(\\.py):(\\d{1,9}):in", read_pytest_frame, NULL},
    {"Extensionmodules:", NULL, NULL},
    {0},
};
