/* What makes two reports the same crash. It depends on report.json alone, not on the trace. */
#pragma once

#include "core/report/report.h"

/* Raise it with any change to what a key holds: keys of different versions never match. */
enum {
    SIGNATURE_VERSION = 1
};

struct signature {
    char *key;   /* equal for the same crash, whatever the addresses, paths or thread */
    char *hint;  /* the part of it that any pasted backtrace shows too */
    char *title; /* "SIGSEGV in kernel density" */
};
DECLARE_SHAPE(signature)

struct signature report_signature(const struct report *report);

/* What buckets are found by. It is equal for a report and for a form of it with parts withheld. */
char *signature_key_digest(const char *key);

/*
 * Of two keys with one hint: whether the first is a pasted crash's, and all that it shows (the
 * call, the user's function and file) is in the other too. One that shows too little fits nothing.
 */
bool signature_key_fits(const char *pasted, const char *other);
