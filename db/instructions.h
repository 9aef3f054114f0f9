/*
 * The faulting instructions seen under each signature's key. One kernel has one key, whichever of
 * its bugs is met. So a crash at a new instruction waits in the key's bucket, unconfirmed, until
 * its diagnosis shows where it belongs (regroup.h). Later crashes at that instruction go there at
 * once.
 */
#pragma once

#include "db/report_entry.h"

/* NULL without an instruction. The caller frees these. */
char *instruction_id(const char *key, const char *instruction);
char *instruction_id_of_report(const struct report *report, const char *key);

enum likeness {
    LIKENESS_UNKNOWN,
    LIKENESS_SAME,
    LIKENESS_DIFFERENT, /* at another place in the very same machine code */
};

/* Of a report's faulting instruction to that of the bucket's founder. */
MUST_CHECK struct error *db_likeness_to_founder(struct db *db, const char *bucket,
                                                const struct report *report,
                                                enum likeness *likeness);

/* For a report just added. Marks it for triage where only that can tell which bug it is. */
MUST_CHECK struct error *db_enter_instruction(struct db *db, const struct report_entry *entry);

/* Sends later crashes at the instruction to the bucket, as its bug. */
MUST_CHECK struct error *db_confirm_instruction(struct db *db, const char *key,
                                                const char *instruction, const char *bucket);

/* A crash with no instruction is taken for the bucket's bug while its key has led to no other. */
MUST_CHECK struct error *db_is_confirmed(struct db *db, const char *key, const char *instruction,
                                         const char *bucket, bool *is_confirmed);

/* Whether a report of that instruction is stored that has at least that worth. */
MUST_CHECK struct error *db_has_sample(struct db *db, const char *instruction, int worth,
                                       bool *has_sample);
