/*
 * The JVM's hs_err file, and the part of it that it prints:
 *
 *     #  SIGSEGV (0xb) at pc=0x00007f11e6e4a22f, pid=4120, tid=4126
 *     Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
 *     C  [libpocl.so.2+0x1122f]  pocl_release+0x4f
 *     j  org.example.Tiler.close(Ljava/lang/String;)V+1
 */
#include <signal.h>

#include "import/records.h"

#define NATIVE_ROW "^[CV](?:\\[([^]]{1,200}?)\\+0x([0-9a-f]{1,16})\\]|0x)"
#define JAVA_ROW "^[jJA](?:\\d{1,9}%?(?:[cC][12]|jvmci)?)?([A-Za-z_][\\w.$/<>+]{1,500})\\("

/* Rows start with a letter that stands alone. The heading's brackets hold such letters too. */
static struct span take_row(struct span *rest)
{
    size_t at = 1;
    while (at < rest->length && !(strchr("CVvjJA", rest->text[at]) && rest->gaps[at] > GAP_CUT &&
                                  rest->gaps[at + 1] > GAP_CUT))
        at++;

    struct span row = span_part(*rest, 0, at);
    *rest = span_from(*rest, at);
    return row;
}

static bool read_row(struct span row, struct frame *frame)
{
    struct match match;
    if (span_find(row, JAVA_ROW, &match)) {
        frame->function = span_solid(match.groups[1]);
        return true;
    }
    if (!span_find(row, NATIVE_ROW, &match))
        return false;

    struct span rest = span_from(row, 1);
    span_take_address(&rest, &frame->address);
    frame->module = span_path(match.groups[1]);
    frame->offset = span_hex(match.groups[2]);
    if (frame->module && span_find(match.after, "^([^#=]{1,1000}?)\\+0x", &match))
        field_set_declared_function(frame, match.groups[1]);
    return true;
}

static bool has_java_frames(const struct crash *crash)
{
    FOR_EACH (thread, crash->threads) {
        FOR_EACH (entry, thread->frames) {
            if (entry->frame.function && !entry->frame.module)
                return true;
        }
    }
    return false;
}

/* The native frames start with the problematic one, and mostly go on into Java's. */
static bool read_table(struct crashes *crashes, const struct match *record)
{
    bool is_native = span_starts(record->groups[1], "Native");
    int number = is_native ? 0 : UNNUMBERED;
    if (!is_native && has_java_frames(&crashes->current))
        return true;

    for (struct span rest = record->after; rest.length;) {
        SCOPED(frame) frame = {0};
        struct span row = take_row(&rest);
        if (span_starts(row, "v~"))
            continue;
        if (!read_row(row, &frame))
            break;
        crashes_add_frame(crashes, is_native ? number++ : UNNUMBERED, &frame);
    }
    return true;
}

static bool read_problematic_frame(struct crashes *crashes, const struct match *record)
{
    SCOPED(frame) frame = {0};
    if (read_row(record->after, &frame))
        crashes_add_frame(crashes, 0, &frame);
    return true;
}

static bool read_signal(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[1]) ?: SIGSEGV;
    struct crash *crash = crashes_begin(crashes, record, signal);
    crash->circumstances.application.process_id = span_decimal(record->groups[2]);
    crashes_enter_thread(crashes, 0)->id = span_decimal(record->groups[3]);
    if (span_starts(record->groups[1], "EXCEPTION_STACK"))
        crash->fault.access = ACCESS_STACK_OVERFLOW;

    struct match match;
    if (span_find(record->after, "JREversion:([^#]{1,200})#", &match)) {
        g_autofree char *version = span_prose(match.groups[1]);
        crash_note(crash, "Its Java runtime is %s.", version);
    }
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    if (crashes->current.threads.count)
        circumstances_set(&crashes->current.threads.items->name, span_prose(record->groups[1]));
    return true;
}

static bool read_address(struct crashes *crashes, const struct match *record)
{
    struct fault *fault = &crashes->current.fault;
    fault->has_address = true;
    fault->address = span_hex(record->groups[2]);
    if (record->groups[1].length)
        fault->access = span_starts(record->groups[1], "read") ? ACCESS_READ : ACCESS_WRITE;
    return true;
}

static bool read_host(struct crashes *crashes, const struct match *record)
{
    circumstances_set(&crashes->current.circumstances.host.system, span_prose(record->groups[1]));
    return true;
}

const struct rule java_rules[] = {
    {"#?(SIG[A-Z]{3,4}|EXCEPTION_(?:ACCESS_VIOLATION|STACK_OVERFLOW))\\(0x[0-9a-f]{1,8}\\)atpc=0x["
     "0-9a-f]{1,16},"
     "pid=(\\d{1,9}),tid=(?:(\\d{1,7})(?!\\d|x))?",
     read_signal, NULL},
    {"Problematicframe:#?", read_problematic_frame, NULL},
    {"Currentthread\\(0x[0-9a-f]{1,16}\\):\\w{1,32}\"([^\"]{1,100})\"", read_thread, NULL},
    {"(Native|Java)frames:\\(J=[^()]{1,200}\\)", read_table, NULL},
    {"siginfo:.{1,100}?(?:si_addr[:=]|(read|writ)ingaddress)0x([0-9a-f]{1,16})", read_address,
     NULL},
    {"Host:[^:]{1,200}cores,\\d{1,6}[GM],([^:]{1,100})Time:", read_host, NULL},
    {0},
};
