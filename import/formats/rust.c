/*
 * A Rust program's or driver's panic, with the short or the full backtrace:
 *
 *     thread 'main' panicked at src/queue.rs:118:9:
 *     no event
 *     stack backtrace:
 *        0:     0x7f180997a69c - core::panicking::panic_fmt::h0d3f1893e38be419
 *                                    at /rustc/library/core/src/panicking.rs:72:14
 */
#include "core/report/driver_message.h"
#include "import/records.h"

enum {
    LONGEST_PANIC = 2000,
};

/* The position of "12:" as a word of its own, or the length. */
static size_t row_start(struct span table, int number)
{
    g_autofree char *label = g_strdup_printf("%d:", number);
    for (size_t at = 0; at < table.length; at++) {
        struct span rest = span_from(table, at);
        if (rest.gaps[0] > GAP_CUT && span_take(&rest, label) && rest.gaps[0] > GAP_CUT)
            return at;
    }
    return table.length;
}

/* Without the hashes that tell builds and crates apart. */
static char *function_in(struct span name)
{
    g_autofree char *text = span_starts(name, "<unknown>") ? NULL : span_prose(name);
    return text ? g_regex_replace_literal(pattern_of("::h[0-9a-f]{16}.*|\\[[0-9a-f]{12,16}\\]"),
                                          text, -1, 0, "", 0, NULL)
                : NULL;
}

/* `row` follows the number and the address. The last one runs on into whatever comes after it. */
static void read_row(struct crashes *crashes, int number, uint64_t address, struct span row)
{
    struct span source = span_from(row, span_find_word(row, "at"));
    struct span name = span_part(row, 0, row.length - source.length);
    struct frame frame = {.address = address};
    bool has_source = span_find(source, "^at[^:]{1,500}\\.\\w{1,3}:\\d", NULL) &&
                      span_take(&source, "at") && field_take_source(&source, &frame);
    if (!has_source)
        name = span_starts(row, "<") || span_find(row, "^[\\w:[\\]]+<", NULL)
                   ? span_take_line(&row)
                   : field_take_word(&row);

    frame.function = function_in(name);
    crashes_add_frame(crashes, number, &frame);
}

/* The backtrace of a panic that follows from another is left out. */
static bool read_full_row(struct crashes *crashes, const struct match *record)
{
    struct span number = span_last_word(record->before);
    if (!crashes->current.is_complete)
        read_row(crashes, span_decimal(number), span_hex(record->groups[1]), record->after);
    return true;
}

static bool follows_number(const struct match *match)
{
    return span_find(span_last_word(span_last(match->before, strlen("1234"))), "^\\d{1,3}$", NULL);
}

/* The short form has no addresses, and so no mark of a row. */
static void read_rows(struct crashes *crashes, struct span rest)
{
    for (int number = 0; number <= FRAME_LIMIT && rest.length; number++) {
        rest = span_from(rest, strcspn(rest.text, ":") + 1);
        size_t end = row_start(rest, number + 1);
        read_row(crashes, number, 0, span_part(rest, 0, end));
        rest = span_from(rest, end);
    }
}

/* One panic leads to others: at the border to C, or at a lock that the first has poisoned. */
static bool follows_panic(const struct crash *crash, const struct match *record)
{
    return is_panic_message(crash->fault.message) && !crash->is_over &&
           !printed_has_prompt(record->before);
}

static bool begin_panic(struct crashes *crashes, const struct match *record)
{
    g_autofree char *text = span_text(span_part(record_from(record, 0), 0, LONGEST_PANIC), "\n");
    SCOPED(fault) fault = {0};
    SCOPED(circumstances) said = {0};
    if (!driver_message_read(text, &fault, &said.device))
        return false;

    if (crashes->current.fault.message)
        crashes_end(crashes);
    struct crash *crash = crashes_begin(crashes, record, 0);
    crash->fault.message = TAKE(fault.message);
    circumstances_absorb(&crash->circumstances, &said);
    crashes_enter_thread(crashes, 0)->name = span_prose(record->groups[1]);
    return true;
}

static bool read_panic(struct crashes *crashes, const struct match *record)
{
    if (!follows_panic(&crashes->current, record) && !begin_panic(crashes, record))
        return false;

    struct match match;
    crashes->current.is_complete = crash_has_frames(&crashes->current);
    if (!crashes->current.is_complete && span_find(record->after, "stackbacktrace:(?=0:.)", &match))
        read_rows(crashes, match.after);
    return true;
}

const struct rule rust_rules[] = {
    {"(?:thread'([^']{0,100})'(?:\\(\\d{1,9}\\))?)?panickedat", read_panic, NULL},
    {":0x([0-9a-f]{6,16})-(?=[\\w<])", read_full_row, follows_number},
    {0},
};
