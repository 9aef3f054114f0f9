/*
 * Cuts text into records and hands each to its reader. A record starts where a rule's pattern
 * matches and runs to the next such place, so it may end in prose, which its reader must ignore.
 * To read another tool's output, add a file of rules to formats/ and list it in records.c, or
 * in an API's struct api_import.
 */
#pragma once

#include "import/crashes.h"
#include "import/fields.h"

struct rule {
    const char *pattern; /* see span_find(); it may look only a bounded way ahead */
    /*
     * The record's `before` and `after` end at its neighbours. False leaves it to the next rule
     * that matches at the same place. NULL is for a pattern that only ends the record before it.
     */
    bool (*read)(struct crashes *crashes, const struct match *record);
    /* Optional. False for a match that is none after all, and so ends no other record. */
    bool (*applies)(const struct match *match);
};

/* "#12" and the start of a frame, as two groups; not the "#1" of a lambda's name. */
#define NUMBERED_FRAME "#(\\d{1,7}?)(0x[0-9a-f]{4}|[A-Za-z_<(~?])"

/* Each ends with a rule that has no pattern. */
extern const struct rule systemd_rules[];
extern const struct rule gdb_rules[];
extern const struct rule lldb_rules[];
extern const struct rule sanitizer_rules[];
extern const struct rule eu_stack_rules[];
extern const struct rule llvm_rules[];
extern const struct rule valgrind_rules[];
extern const struct rule python_rules[];
extern const struct rule libc_message_rules[];
extern const struct rule runtime_rules[];
extern const struct rule backtrace_rules[];
extern const struct rule java_rules[];
extern const struct rule kernel_log_rules[];
extern const struct rule macos_rules[];
extern const struct rule rust_rules[];
extern const struct rule shell_rules[];

/* The frame that follows a signal in gdb, which has no number. */
void gdb_read_stop_frame(struct crashes *crashes, struct span rest);

/* From the start of one of its pattern's groups to the record's end. */
struct span record_from(const struct match *record, int group);

/* The crashes point into the text. Stops early once there are more than `limit`. */
void records_read(struct span text, size_t limit, struct crashes *crashes);
