/* What every format is given, and what it gives back. */
#pragma once

#include "core/base/error.h"
#include "core/report/findings.h"
#include "export/format/side_files.h"

struct export_request {
    const struct report *report;
    const struct findings *findings; /* never NULL, but it may be all zero */
    /* For mail. Each may be NULL. */
    const char *to;
    const char *from;
    const char *in_reply_to;
};

struct exported {
    GBytes *contents;
    const char *file_name; /* where it is not that of the format; else NULL */
    struct side_files beside;
    char *verdict; /* of a program: the sentence on its check that it holds; else NULL */
};

void exported_clear(struct exported *exported);
