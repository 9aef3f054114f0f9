/*
 * What a program's own signal handler prints: glibc's backtrace_symbols(), Open MPI, UCX and glog.
 *
 *     [node7:4120] Signal: Segmentation fault (11)
 *     [node7:4120] [ 1] /lib/libpocl.so.2(pocl_run_command+0x352)[0x7fad81e98fd2]
 *         @     0x7fad81e98fd2 tiler::flush()
 */
#include <signal.h>

#include "import/records.h"

enum {
    LONGEST_PATH = 1024
};

/* The path is the last word before the brackets, and mostly starts with a slash or a dot. */
static struct span last_path(struct span text)
{
    text = span_last(text, LONGEST_PATH);
    size_t start = 0;
    size_t line = 0;
    for (size_t at = text.length; at-- > 0 && text.gaps[at + 1] != GAP_SPACE;) {
        bool starts_word = text.gaps[at] > GAP_CUT;
        if (starts_word && strchr("/.", text.text[at]))
            start = at;
        if (starts_word && !line)
            line = at;
        if (text.gaps[at] == GAP_SPACE || (at > 0 && text.text[at - 1] == ']'))
            return span_from(text, start ? start : line ? line : at);
    }
    return span_from(text, start);
}

static void add_frame(struct crashes *crashes, struct frame *frame)
{
    crashes_add_frame(crashes, UNNUMBERED, frame);
    crashes->current.is_from_handler = true;
}

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    struct frame frame = {
        .module = span_path(last_path(record->before)),
        .address = span_hex(record->groups[3]),
        .offset = record->groups[1].length ? 0 : span_hex(record->groups[2]),
    };
    field_set_function(&frame, record->groups[1]);
    add_frame(crashes, &frame);
    return true;
}

/* "./app[0x401136]", of a program with no symbols; and "[0x7f…]" alone, of generated code. */
static bool is_bare_frame(const struct match *match)
{
    struct span path = span_last_word(span_last(match->before, LONGEST_PATH));
    bool is_joined = match->groups[0].gaps[0] == GAP_NONE;
    size_t row_start = match->before.length - (is_joined ? path.length : 0);
    struct span number = span_last(span_part(match->before, 0, row_start), strlen("[123]"));
    return span_find(number, "\\[\\d+\\]$", NULL) ||
           (is_joined && span_find(path, "/[\\w.+-]+$", NULL));
}

static bool read_bare_frame(struct crashes *crashes, const struct match *record)
{
    bool has_module = record->groups[0].gaps[0] == GAP_NONE;
    struct frame frame = {
        .module = has_module ? span_path(last_path(record->before)) : NULL,
        .address = span_hex(record->groups[1]),
    };
    add_frame(crashes, &frame);
    return true;
}

static bool read_open_mpi(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[2]);
    if (!signal)
        return false;

    struct crash *crash = crashes_begin(crashes, record, signal);
    crash->circumstances.application.process_id = span_decimal(record->groups[1]);

    struct match match;
    if (span_find(record->after, "Signalcode:[^()]{0,80}\\((-?)(\\d{1,3})\\)", &match))
        crash->fault.signal_code =
            span_decimal(match.groups[2]) * (match.groups[1].length ? -1 : 1);
    if (crash->fault.signal_code == SI_KERNEL && signal == SIGSEGV) {
        crash->fault.access = ACCESS_PROTECTION;
    } else if (crash->fault.signal_code >= 0 &&
               span_find(record->after, "Failingataddress:", &match)) {
        crash->fault.has_address = span_take(&match.after, "(nil)") ||
                                   span_take_address(&match.after, &crash->fault.address);
    }
    return true;
}

static bool read_glog(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[1]);
    if (!signal)
        return false;

    struct crash *crash = crashes_begin(crashes, record, signal);
    crash->circumstances.application.process_id = span_decimal(record->groups[3]);
    crash->fault.has_address = signal != SIGABRT;
    crash->fault.address = signal != SIGABRT ? span_hex(record->groups[2]) : 0;
    crash->is_from_handler = true;
    return true;
}

static bool read_glog_check(struct crashes *crashes, const struct match *record)
{
    crashes_begin(crashes, record, SIGABRT)->is_from_handler = true;
    return true;
}

static bool is_glog_frame(const struct match *match)
{
    struct span rest = record_from(match, 1);
    uint64_t address = 0;
    return match->groups[0].gaps[0] && rest.gaps[0] && span_take_address(&rest, &address) &&
           rest.gaps[0] > GAP_CUT;
}

/* Abseil gives the size of the frame before its name. */
static bool read_glog_frame(struct crashes *crashes, const struct match *record)
{
    struct span rest = record_from(record, 1);
    struct frame frame = {0};
    if (!crashes->current.is_from_handler)
        return false;

    int size = 0;
    span_take_address(&rest, &frame.address);
    bool is_nameless = !span_take_number(&rest, &size) && span_take(&rest, "(unknown)") &&
                       !span_find(rest, "^\\w+(?:::|\\()", NULL);
    bool frame_follows = rest.gaps[rest.length] != GAP_END && rest.text[rest.length] == '@';
    if (!is_nameless && !span_starts(rest, "(unknown)") &&
        (frame_follows || rest.gaps[0] != GAP_LINE))
        field_set_declared_function(&frame, frame_follows ? rest : span_take_line(&rest));
    add_frame(crashes, &frame);
    return true;
}

/* UCX's " 3 0x000000000004f2a1 flush()  /src/tiler.c:12" has an offset in no named module. */
static bool read_ucx_frame(struct crashes *crashes, const struct match *record)
{
    struct frame frame = {.offset = span_hex(record->groups[1])};
    struct span rest = record->after;
    field_set_function(&frame, record->groups[2]);
    if (!span_starts(rest, "???") && !span_starts(rest, ":"))
        field_take_source(&rest, &frame);
    add_frame(crashes, &frame);
    return true;
}

/* Unlike gdb, it writes no "in", and no blank before the brackets. */
static bool is_ucx_frame(const struct match *match)
{
    struct span name = match->groups[2];
    return name.gaps[0] > GAP_CUT && name.gaps[name.length] != GAP_SPACE &&
           !span_has_gap(name, GAP_SPACE) && span_find_word(name, "in") == name.length &&
           span_find(span_last_word(span_last(match->before, strlen("#123"))), "^\\d+$", NULL) &&
           !span_starts(match->after, "+");
}

const struct rule backtrace_rules[] = {
    {"0x([0-9a-f]{16})([\\w:~]{1,500})\\(\\)", read_ucx_frame, is_ucx_frame},
    {"\\((?|([\\w.]{0,1000})\\+(?:0x)?([0-9a-f]{1,16})|()())\\)\\[0x([0-9a-f]{1,16})\\]",
     read_frame, NULL},
    {"\\[0x([0-9a-f]{5,16})\\]", read_bare_frame, is_bare_frame},
    {"(?:\\[[\\w.-]{1,64}:(\\d{1,9})\\])?Signal:([A-Z][a-z]{4,24})(?::\\d{1,2})?\\(\\d{1,2}\\)",
     read_open_mpi, NULL},
    {"\\*\\*\\*(SIG[A-Z]{3,4})\\(@0x([0-9a-f]{1,16})\\)receivedbyPID(\\d{1,9})", read_glog, NULL},
    {"\\*\\*\\*Checkfailurestacktrace:\\*\\*\\*", read_glog_check, NULL},
    {"(?<!PC:)@(0x)", read_glog_frame, is_glog_frame},
    {0},
};
