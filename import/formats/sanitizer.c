/*
 * AddressSanitizer:
 *
 *     ==1==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc …
 *         #2 0x560f82b5b320 in load /src/load.c:14
 */
#include <signal.h>

#include "import/records.h"

static bool read_frame(struct crashes *crashes, const struct match *record)
{
    SCOPED(frame) frame = {0};
    struct span rest = record_from(record, 2);
    if (!span_take_address(&rest, &frame.address) || !span_take(&rest, "in") || !rest.gaps[0])
        return false;
    if (!field_read_symbolized(rest, &frame))
        return false;

    crashes_add_frame(crashes, span_decimal(record->groups[1]), &frame);
    return true;
}

static enum fault_access access_in(struct span text)
{
    struct match match;
    if (span_starts(text, "stack-overflow"))
        return ACCESS_STACK_OVERFLOW;
    if (!span_find(text, "(READ|WRITE)(?:ofsize|memoryaccess)", &match))
        return ACCESS_UNKNOWN;
    return span_starts(match.groups[1], "READ") ? ACCESS_READ : ACCESS_WRITE;
}

/* What the sanitizer stops at is filed under the signal that it gives where it goes unchecked. */
static bool read_error(struct crashes *crashes, const struct match *record)
{
    struct span rest = record->after;
    struct match match;
    bool has_address = span_find(
        rest, "^(.{1,80}?)on(?:unknown)?(?:address(?:whichwasnotmalloc\\(\\)-ed:)?)?(?=0x)",
        &match);

    int signal = field_signal(rest);
    int unchecked = span_starts(rest, "attempting") ? SIGABRT : SIGSEGV;
    struct crash *crash = crashes_begin(crashes, record, signal ? signal : unchecked);
    crash->fault.access = access_in(rest);
    if (has_address)
        crash->fault.has_address = span_take_address(&match.after, &crash->fault.address);

    if (!signal && !crash->notes.count) {
        g_autofree char *kind = span_prose(has_address ? match.groups[1] : field_take_word(&rest));
        string_list_add(&crash->notes,
                        "AddressSanitizer stopped the program (%s) before any signal.",
                        kind ? kind : "an error");
    }
    return true;
}

/* The stacks that allocated and freed the memory, and made the thread. */
static bool read_history(struct crashes *crashes, const struct match *record)
{
    crashes_enter_thread(crashes, UNNUMBERED)->name = span_prose(record->groups[1]);
    return true;
}

const struct rule sanitizer_rules[] = {
    {NUMBERED_FRAME, read_frame, NULL},
    {"ERROR:(?:HW)?AddressSanitizer:", read_error, NULL},
    {"((?:freed|(?:previously)?allocated)bythreadT\\d{1,7}|ThreadT\\d{1,7}(?:\\([^()]{0,64}\\))?"
     "createdbyT\\d{1,7})(?:\\([^()]{0,64}\\))?here:",
     read_history, NULL},
    {"(islocatedinstackofthreadT\\d{1,7})", read_history, NULL},
    {"((?:Direct|Indirect)leakof\\d{1,20}byte)", read_history, NULL},
    {"SUMMARY:", NULL, NULL},
    {0},
};
