/*
 * gdb, Apple's old gdb, and the frames of cuda-gdb:
 *
 *     Thread 2 "app" received signal SIGSEGV, Segmentation fault.
 *     #1  0x0000555555555209 in load (options=0x0) at load.c:14
 */
#include "import/records.h"

#define SOURCE_FILE "\\.[A-Za-z]{1,3}$"

/* Whether what follows a pair of brackets shows that they were part of a C++ name. */
static bool name_goes_on(struct span rest)
{
    static const char *const sequels[] = {"()", "::", ">", ",", "<", "[clone", "[abi", "[inlined"};

    for (size_t i = 0; i < G_N_ELEMENTS(sequels); i++) {
        if (span_starts(rest, sequels[i]))
            return true;
    }
    return field_is_arguments(rest) || span_find(rest, "^(?:const&*|&+)[(:>,\\[]", NULL);
}

/* A line may be cut just before the brackets of "operator()". */
static bool follows_operator(struct span text, size_t at)
{
    static const char keyword[] = "::operator";
    return at >= strlen(keyword) && span_starts(span_from(text, at - strlen(keyword)), keyword);
}

/* The position of the list of arguments, or the length. A name's own "()" follows no space. */
static size_t find_arguments(struct span text)
{
    if (span_starts(text, "()"))
        return 0;

    size_t at = 1;
    while (at < text.length) {
        struct span rest = span_from(text, at);
        bool is_list = field_is_arguments(rest) || (span_take(&rest, "()") && !name_goes_on(rest));
        if (is_list && text.gaps[at] && !follows_operator(text, at))
            break;
        at = text.text[at] == '(' ? span_skip_brackets(text, at) : at + 1;
    }
    return at;
}

static bool is_a_name(struct span name)
{
    return !span_has_gap(name, GAP_SPACE) || span_find(name, "::|<|\\(|\\[|operator", NULL);
}

/* cuda-gdb writes a kernel's frame as "name<<<(grid),(block)>>>". */
static void read_name(struct crash *crash, struct span name, struct frame *frame)
{
    struct match match;
    if (span_find(name, "\\[inlined\\]$", &match)) {
        frame->inlined = true;
        name = match.before;
    }

    if (!span_find(name, "<<<(\\([\\d,]+\\)),(\\([\\d,]+\\))?|<<<\\(", &match)) {
        field_set_function(frame, name);
        if (crash->fault.kind == FAULT_DEVICE)
            field_shorten_function(frame);
        return;
    }

    field_set_declared_function(frame, match.before);
    if (crash->fault.kind == FAULT_DEVICE) {
        g_autofree char *grid = span_solid(match.groups[1]);
        g_autofree char *block = span_solid(match.groups[2]);
        g_free(crash->fault.kernel);
        crash->fault.kernel = g_strdup(frame->function);
        if (block)
            crash_note(crash, LAUNCH_NOTE, grid, block);
    }
}

/* Some versions write "at" before a library too. */
static void read_place(struct span rest, struct frame *frame)
{
    bool is_from = span_take(&rest, "from");
    if (!is_from && !span_take(&rest, "at"))
        return;

    struct span after = rest;
    struct span module = field_take_module(&after);
    bool is_library = span_find(module, "\\.so(?:\\.\\d+)*$", NULL) && !span_starts(after, ":");
    if (!is_from && !is_library && field_take_source(&rest, frame))
        return;
    if (is_from || is_library ||
        (span_starts(module, "/") && !span_find(module, SOURCE_FILE, NULL)))
        frame->module = span_path(module);
}

static bool read_frame_text(struct crash *crash, struct span rest, struct frame *frame)
{
    if (span_starts(rest, "<signalhandlercalled>")) {
        frame->function = g_strdup("<signal handler called>");
        return true;
    }

    bool has_address = span_take_address(&rest, &frame->address);
    if (has_address && !span_take(&rest, "in"))
        return false;

    struct span name = span_part(rest, 0, find_arguments(rest));
    if (name.length == rest.length || !is_a_name(name))
        return false;

    rest = span_from(rest, name.length);
    field_take_arguments(&rest, frame);
    read_place(rest, frame);

    /* gdb leaves out the address only where it has the line, and prose has neither. */
    if (!has_address && !frame->file && !frame->module)
        return false;

    read_name(crash, name, frame);
    return true;
}

static bool add_frame(struct crashes *crashes, int number, struct span text)
{
    SCOPED(frame) frame = {0};
    if (!read_frame_text(&crashes->current, text, &frame))
        return false;

    crashes_add_frame(crashes, number, &frame);
    return true;
}

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    return add_frame(crashes, span_decimal(record->groups[1]), record_from(record, 2));
}

void gdb_read_stop_frame(struct crashes *crashes, struct span rest)
{
    while (span_starts(rest, "["))
        rest = span_from(rest, span_skip_brackets(rest, 0));
    if (!crash_has_frames(&crashes->current))
        add_frame(crashes, 0, rest);
}

static bool read_stop_address(struct crashes *crashes, const struct match *record)
{
    gdb_read_stop_frame(crashes, record_from(record, 0));
    return true;
}

/* The description, in whatever language, ends with a full stop. */
static void skip_description(struct span *rest)
{
    struct match match;
    if (span_find(*rest, "^[^.]{1,200}\\.", &match))
        *rest = match.after;
}

static bool read_signal(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    int signal = field_signal(record->groups[2]);
    if (!signal)
        return false;

    skip_description(&rest);
    crashes_begin(crashes, record, signal)->faulting_thread = span_decimal(record->groups[1]);
    gdb_read_stop_frame(crashes, rest);
    return true;
}

static bool read_reason(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    struct fault *fault = &crashes->current.fault;
    fault->has_address = span_take_address(&rest, &fault->address);
    gdb_read_stop_frame(crashes, rest);
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    struct thread *thread = crashes_enter_thread(crashes, span_decimal(record->groups[1]));

    struct match match;
    if (span_find(record->after, "^[^:]{0,30}?LWP(\\d+)\\)?(?:\"([^\"]{1,64})\")?", &match)) {
        thread->id = span_decimal(match.groups[1]);
        thread->name = span_prose(match.groups[2]);
    }
    return true;
}

static bool read_core(struct crashes *crashes, const struct match *record G_GNUC_UNUSED)
{
    if (crash_has_frames(&crashes->current))
        crashes_end(crashes);
    crashes->current.is_core = true;
    return true;
}

const struct rule gdb_rules[] = {
    {NUMBERED_FRAME, read_frame, NULL},
    {"0x[0-9a-f]{8,16}in", read_stop_address, NULL},
    {"(?:Thread(\\d{1,7})(?:\"[^\"]{0,64}\")?[^\",.:#]{0,30}?)?(?:[Ss]ignal|señal|segnale|sinal|"
     "сигнал)"
     "(SIG[A-Z]{3,4}|EXC_[A-Z_]{1,20}),",
     read_signal, NULL},
    {"Reason:[A-Z_0-9]{1,30}ataddress:", read_reason, NULL},
    {"(?:Thread|Switchingtothread)(\\d{1,7})\\((?=Thread0x|LWP|process)", read_thread, NULL},
    {"Corewasgeneratedby", read_core, NULL},
    {"\\((?:cuda-)?gdb\\)", NULL, NULL},
    {0},
};
