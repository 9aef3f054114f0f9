#include "import/giving_up.h"

#include <signal.h>

#include "import/api_import.h"
#include "import/evidence.h"

enum {
    LONGEST_LINE = 400,
    MOST_SIGNS = 1000,
};

/* After each of these its library aborts. */
static const char abort_sign[] =
    "terminatecalledafterthrowinganinstanceof'.{1,300}?'(?:what\\(\\):)?|terminatecalledwithoutan|"
    "libc\\+\\+abi(?:\\.dylib)?:terminating|LLVMERROR:|UNREACHABLEexecuted|\\]Checkfailed:|"
    "[A-Z]_ASSERT(?::[^:]{1,200}:\\d|\\(.{1,300}?\\)failed)|"
    "Assertionfailed:|assertionfailed:|ASSERT:\"";

/* From the text's start to the end of the line in which the match ends. */
static struct span through_line(struct span text, const struct match *match)
{
    struct span rest = span_part(match->after, 0, LONGEST_LINE);
    bool is_at_end = rest.length && rest.gaps[0] == GAP_LINE;
    size_t more = is_at_end ? 0 : span_take_line(&rest).length;
    return span_part(text, 0, match->after.text - text.text + more);
}

static struct crash *add_crash(struct crashes *crashes, struct span text, struct span said)
{
    struct crash *crash = list_add(&crashes->gathered);
    crash->said_before = said;
    crash->said_after = span_from(text, said.length);
    crash->printed = printed_in(said);
    return crash;
}

/* Prose names codes too, so the line must read as an error's. */
static bool read_error(struct span text, const struct api_import *api, struct crashes *crashes)
{
    struct match sign = {.after = text};
    for (int i = 0; i < MOST_SIGNS && span_find(sign.after, api->error_sign, &sign); i++) {
        struct span said = through_line(text, &sign);
        SCOPED(fault) fault = {.kind = FAULT_FAILED_CALL};
        enum api_id id = evidence_find_error(&fault, said, (struct span){0});
        SCOPED(printed) printed =
            fault.status ? printed_in(span_last(said, ERROR_NEARNESS)) : (struct printed){0};
        if (printed.finding) {
            struct crash *crash = add_crash(crashes, text, said);
            crash->fault = TAKE(fault);
            crash->circumstances.device.api = id;
            return true;
        }
    }
    return false;
}

void giving_up_read(struct span text, struct crashes *crashes)
{
    struct match sign;
    if (span_find(text, abort_sign, &sign)) {
        add_crash(crashes, text, through_line(text, &sign))->fault.signal = SIGABRT;
        return;
    }

    for (int api = 0; api < API_ID_COUNT; api++) {
        if (read_error(text, api_imports[api], crashes))
            return;
    }
}
