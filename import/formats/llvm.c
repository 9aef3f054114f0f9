/*
 * LLVM's stack dump: with a symbolizer and without one.
 *
 *     #12 0x00007fad81e98fd2 llvm::Pass::run(llvm::Function&) (/lib/libLLVM-15.so.1+0x1098fd2)
 *     12 libLLVM-15.so.1 0x00007fad81e98fd2 llvm::Pass::run(llvm::Function&) + 850
 */
#include "import/records.h"

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    SCOPED(frame) frame = {0};
    struct span rest = record_from(record, 2);
    if (!span_take_address(&rest, &frame.address))
        return false;

    /* Generated code has an address and nothing else. */
    if (!field_read_symbolized(rest, &frame))
        g_clear_pointer(&frame.function, g_free);

    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    return true;
}

/* Takes a row's number and module from the end of `text`: the first word there that is a number. */
static bool take_row_start(struct span *text, struct frame *frame, int *number)
{
    for (size_t at = text->length; at-- > 0;) {
        struct span rest = span_from(*text, at);
        if (!rest.gaps[0] || !span_take_number(&rest, number))
            continue;
        if (rest.length && rest.gaps[0]) {
            frame->module = span_solid(rest);
            text->length = at;
            return true;
        }
    }
    return false;
}

/* "function + 850", or nothing. */
static void read_row_symbol(struct span text, struct frame *frame)
{
    struct match match;
    if (span_find(text, "\\+\\d", &match))
        field_set_function(frame, match.before);
}

/* Its rows have no mark, so the whole table is one record, cut up at the addresses. */
static bool read_table(struct crashes *crashes, const struct match *record)
{
    SCOPED(frame) frame = {0};
    int number = UNNUMBERED;
    struct match row = {.after = record->after};
    while (span_find(row.after, "0x([0-9a-f]{16})", &row)) {
        struct frame next = {.address = span_hex(row.groups[1])};
        int next_number = 0;
        if (!take_row_start(&row.before, &next, &next_number)) {
            row.after = row.before;
            break;
        }

        read_row_symbol(row.before, &frame);
        if (number != UNNUMBERED)
            crashes_add_frame(crashes, number, &frame);
        frame_clear(&frame);
        frame = next;
        number = next_number;
    }

    read_row_symbol(row.after, &frame);
    if (number != UNNUMBERED)
        crashes_add_frame(crashes, number, &frame);
    return true;
}

static bool read_pass(struct crashes *crashes, const struct match *record)
{
    struct span name = record->groups[1];
    span_take(&name, "_pocl_kernel_");

    struct fault *fault = &crashes->current.fault;
    g_free(fault->kernel);
    fault->kernel = span_solid(name);
    return true;
}

const struct rule llvm_rules[] = {
    {NUMBERED_FRAME, read_frame, NULL},
    {"Stackdumpwithoutsymbolnames\\([^()]{0,200}\\):", read_table, NULL},
    {"onfunction'@(\\w{1,200})'", read_pass, NULL},
    {"PLEASEsubmitabugreport", NULL, NULL},
    {0},
};
