/*
 * eu-stack, with or without its modules and source lines:
 *
 *     TID 28492:
 *     #1  0x0000555555555209 load - app
 *         /src/load.c:14:5
 */
#include "import/records.h"

/* A dot alone starts none: it may go on a symbol's version that was cut, as in "GLIBC_2.3.2". */
static bool starts_path(struct span span, size_t at)
{
    struct span rest = span_from(span, at);
    return at > 0 && span.gaps[at] &&
           (span_starts(rest, "/") || span_starts(rest, "./") || span_starts(rest, "../"));
}

/* With no module, the name ends at a gap outside its brackets. */
static struct span take_name(struct span *rest)
{
    size_t at = 0;
    int open_angles = 0;
    while (at < rest->length && rest->text[at] != '-') {
        if (starts_path(*rest, at) || (at > 0 && rest->gaps[at] == GAP_SPACE && open_angles == 0))
            break;

        open_angles += (rest->text[at] == '<') - (rest->text[at] == '>');
        at = rest->text[at] == '(' ? span_skip_brackets(*rest, at) : at + 1;
        if (span_starts(span_from(*rest, at), "const") && rest->text[at - 1] == ')')
            at += strlen("const");
    }

    struct span name = span_part(*rest, 0, at);
    bool is_closed = at < rest->length ? strchr("-./", rest->text[at]) != NULL : false;
    if (!is_closed && !memchr(name.text, '(', name.length))
        return field_take_last_word(rest);

    *rest = span_from(*rest, at);
    return name;
}

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    /* Its frames have no mark of their own, so they count only under its heading. */
    const struct crash *crash = &crashes->current;
    const struct thread *thread =
        crash->threads.count ? &crash->threads.items[crash->threads.count - 1] : NULL;
    bool is_under_heading = thread && thread->id && thread->id == thread->number;

    struct frame frame = {0};
    struct span rest = record_from(record, 2);
    if (!is_under_heading || !span_take_address(&rest, &frame.address))
        return false;

    field_set_function(&frame, take_name(&rest));
    if (span_take(&rest, "-")) {
        bool has_source = span_find(rest, ":\\d", NULL);
        bool is_library = span_find(rest, "\\.so", NULL);
        frame.module = span_path(has_source || is_library ? field_take_module(&rest)
                                                          : field_take_last_word(&rest));
    }
    field_take_source(&rest, &frame);

    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    return true;
}

static bool read_thread(struct crashes *crashes, const struct match *record)
{
    int id = span_decimal(record->groups[1]);
    crashes_enter_thread(crashes, id)->id = id;
    return true;
}

static bool read_process(struct crashes *crashes, const struct match *record)
{
    if (crash_has_frames(&crashes->current))
        crashes_end(crashes);
    crashes->current.is_core = span_starts(record->groups[1], "core");
    return true;
}

const struct rule eu_stack_rules[] = {
    {NUMBERED_FRAME, read_frame, NULL},
    {"TID(\\d{1,9}):", read_thread, NULL},
    {"PID\\d{1,9}-(process|core)", read_process, NULL},
    {0},
};
