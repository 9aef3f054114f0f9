/*
 *     * thread #1, name = 'app', stop reason = signal SIGSEGV: invalid address (fault address: 0x0)
 *         frame #1: 0x0000555555555209 app`load(options=0x0000000000000000) at load.c:14:5
 */
#include "import/records.h"

static bool starts_source(struct span rest)
{
    return span_starts(rest, "at") && rest.gaps[0] && rest.gaps[strlen("at")];
}

static bool starts_offset(struct span rest)
{
    return span_at(rest, 0) == '+' && g_ascii_isdigit(span_at(rest, 1));
}

/* An inlined function follows the one that it was inlined into. */
static struct span take_name(struct span *rest, struct frame *frame)
{
    size_t at = 1;
    while (at < rest->length) {
        struct span here = span_from(*rest, at);
        if (span_take(&here, "[inlined]")) {
            frame->inlined = true;
            *rest = here;
            at = 1;
        } else if (field_is_arguments(here) || starts_source(here) || starts_offset(here)) {
            struct span name = span_part(*rest, 0, at);
            *rest = here;
            return name;
        } else {
            at = here.text[0] == '(' ? span_skip_brackets(*rest, at) : at + 1;
        }
    }
    return field_take_last_word(rest);
}

static void read_symbol(struct span rest, struct frame *frame)
{
    field_set_function(frame, take_name(&rest, frame));
    if (field_is_arguments(rest))
        field_take_arguments(&rest, frame);

    int offset = 0;
    if (span_take(&rest, "+"))
        span_take_number(&rest, &offset);
    if (span_take(&rest, "at"))
        field_take_source(&rest, frame);
}

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    struct frame frame = {0};
    struct span rest = record->after;
    span_take_address(&rest, &frame.address);

    struct match match;
    if (span_find(rest, "^([\\w.+-]{1,200})`", &match)) {
        frame.module = span_solid(match.groups[1]);
        read_symbol(match.after, &frame);
    }

    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    int number = span_decimal(record->groups[2]);
    bool is_selected = record->groups[1].length > 0;

    struct match match;
    bool has_reason = span_find(record->after, "stopreason=(?:signal)?", &match);
    if (is_selected && has_reason && field_signal(match.after)) {
        struct crash *crash = crashes_begin(crashes, record, field_signal(match.after));
        crash->faulting_thread = number;
        if (span_find(match.after, "address[:=](?=0x)", &match))
            crash->fault.has_address = span_take_address(&match.after, &crash->fault.address);
    }

    struct thread *thread = crashes_enter_thread(crashes, number);
    if (span_find(record->after, "^name='([^']{1,64})'", &match))
        thread->name = span_prose(match.groups[1]);
    return true;
}

const struct rule lldb_rules[] = {
    {"frame#(\\d{1,7}):(?=0x)", read_frame, NULL},
    {"(\\*?)thread#(\\d{1,7})(?:[,:]|(?=\\*?frame#))", read_thread, NULL},
    {"\\(lldb\\)", NULL, NULL},
    {0},
};
