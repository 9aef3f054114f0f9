/*
 * macOS's crash reports as text. Its threads count from 0, and these from 1.
 *
 *     Exception Type:        EXC_BAD_ACCESS (SIGSEGV)
 *     Thread 1 Crashed:: Dispatch queue: opencl_runtime
 *     0   tiler                         0x00007fff5983923e finish + 10 (finish.c:3)
 */
#include "import/records.h"

enum {
    LONGEST_MODULE = 100,
    LONGEST_ADDITION = 300,
};

/* The position of the next word that starts with "0x", or the length. */
static size_t address_start(struct span rest)
{
    size_t at = 1;
    while (at < rest.length && !(rest.gaps[at] && span_starts(span_from(rest, at), "0x")))
        at++;
    return MIN(at, rest.length);
}

/* "function + 10", or the module's start or name for a function that has none; then its line. */
static void take_symbol(struct span *rest, struct frame *frame)
{
    struct match match;
    int offset = 0;
    if (!span_find(*rest, "^(.{1,2000}?)\\+(?=\\d)", &match))
        return;

    *rest = match.after;
    span_take_number(rest, &offset);
    g_autofree char *name = span_solid(match.groups[1]);
    if (g_str_has_prefix(name, "0x") || g_strcmp0(name, frame->module) == 0)
        frame->offset = offset;
    else if (strchr("-+", name[0]))
        frame->function = span_prose(match.groups[1]);
    else
        field_set_declared_function(frame, match.groups[1]);

    if (span_find(*rest, "^\\d{0,9}\\(([^():]{1,200}):(\\d{1,9})\\)", &match)) {
        frame->file = span_path(match.groups[1]);
        frame->line = span_decimal(match.groups[2]);
        *rest = match.after;
    }
    frame->inlined = span_take(rest, "[inlined]");
}

static bool take_row(struct span *rest, int number, struct frame *frame)
{
    g_autofree char *label = g_strdup_printf("%d", number);
    if (!span_take(rest, label) || !rest->length || !rest->gaps[0])
        return false;

    struct span module = span_part(*rest, 0, address_start(*rest));
    *rest = span_from(*rest, module.length);
    if (module.length > LONGEST_MODULE || !span_take_address(rest, &frame->address))
        return false;

    if (!span_starts(module, "???"))
        frame->module = span_path(module);
    if (!span_take(rest, "???"))
        take_symbol(rest, frame);
    return true;
}

static void read_rows(struct crashes *crashes, struct span rest)
{
    for (int number = 0;; number++) {
        SCOPED(frame) frame = {0};
        if (!take_row(&rest, number, &frame))
            break;
        crashes_add_frame(crashes, number, &frame);
    }
}

/* A thread's name stands before its first row. */
static size_t first_row(struct span after)
{
    return span_find_word(span_part(after, 0, 2 * LONGEST_MODULE), "0");
}

static bool has_rows(const struct match *match)
{
    SCOPED(frame) frame = {0};
    struct span rest =
        span_part(span_from(match->after, first_row(match->after)), 0, 4 * LONGEST_MODULE);
    return take_row(&rest, 0, &frame);
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    int number = span_decimal(record->groups[1]) + 1;
    struct span name = span_part(record->after, 0, first_row(record->after));
    crashes_enter_thread(crashes, number)->name = span_prose(name);
    crashes->current.is_core = true;
    if (record->groups[2].length)
        crashes->current.faulting_thread = number;

    read_rows(crashes, span_from(record->after, name.length));
    return true;
}

static bool read_process(struct crashes *crashes, const struct match *record)
{
    struct circumstances *circumstances = crashes_begin_heading(crashes);
    struct application *application = &circumstances->application;
    circumstances_set(&application->name, span_prose(record->groups[1]));
    application->process_id = span_decimal(record->groups[2]);
    crashes->current.names_process = true;

    struct match match;
    if (span_find(record->after, "^Path:(.{1,1000}?)Identifier:", &match))
        circumstances_set(&application->executable, span_path(match.groups[1]));
    if (span_find(record->after, "Version:(\\d[^:]{0,64}?)(?:CodeType|BuildInfo):", &match))
        circumstances_set(&application->version, span_prose(match.groups[1]));
    if (span_find(record->after, "CodeType:([A-Z\\d-]{1,10})\\(", &match))
        circumstances_set(&circumstances->host.processor, span_solid(match.groups[1]));
    if (span_find(record->after, "OSVersion:([^():]{1,64}\\(\\w{1,16}\\))", &match))
        circumstances_set(&circumstances->host.system, span_prose(match.groups[1]));
    if (span_find(record->after, "Date/Time:([-\\d]{10})([:\\d]{8})[.\\d]*([+-]\\d{4})", &match))
        circumstances_set_time(circumstances, match.groups[1], match.groups[2], match.groups[3]);
    return true;
}

static bool read_exception(struct crashes *crashes, const struct match *record)
{
    int signal = field_signal(record->groups[1]);
    if (!signal)
        return false;

    struct fault *fault = &crashes_begin(crashes, record, signal)->fault;
    struct match match;
    if (span_find(record->after, "^Exception(?:Codes|Subtype):[A-Z_]{1,40}at0x([0-9a-f]{16})",
                  &match)) {
        fault->has_address = true;
        fault->address = span_hex(match.groups[1]);
    }
    if (span_starts(record->after, "ExceptionCodes:EXC_I386_GPFLT"))
        fault->access = ACCESS_PROTECTION;
    return true;
}

static bool read_addition(struct crashes *crashes, const struct match *record)
{
    g_autofree char *said = span_prose(span_part(record->after, 0, LONGEST_ADDITION));
    g_autofree char *valid = said ? g_utf8_make_valid(said, -1) : NULL;
    if (valid)
        crash_note(&crashes->current, "The report adds: %s", valid);
    return true;
}

const struct rule macos_rules[] = {
    {"(?<!Parent|Terminating)Process:([^][:]{1,64})\\[(\\d{1,9})\\](?=Path:|Identifier:|"
     "CrashedThread:)",
     read_process, NULL},
    {"ExceptionType:EXC_[A-Z_]{1,20}\\((SIG[A-Z]{3,4})\\)", read_exception, NULL},
    {"Termination(?:Signal|Reason):[^:]{1,80}:\\d{1,2}", NULL, NULL},
    {"ApplicationSpecificInformation:", read_addition, NULL},
    {"Thread(\\d{1,7})(Crashed)?::?", read_thread, has_rows},
    {"Thread\\d{1,7}crashedwith|BinaryImages:", NULL, NULL},
    {0},
};
