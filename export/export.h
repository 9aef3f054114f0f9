/*
 * A report, with its findings, in the forms that other people can use. Nothing here runs anything:
 * an export states the check that the findings hold for exactly that program, or that there is
 * none.
 */
#pragma once

#include "core/base/error.h"
#include "core/report/findings.h"

struct export_request {
    const struct report *report;
    const struct findings *findings; /* never NULL, but it may be all zero */
    /* For mail. Each may be NULL. */
    const char *to;
    const char *from;
    const char *in_reply_to;
};

/* Fails with ERROR_USAGE where an address or the message id is malformed. */
MUST_CHECK struct error *export_request_check(const struct export_request *request);

struct exported {
    GBytes *contents;
    /* What a program needs but was too large to inline, and the name that it opens; or NULL. */
    GBytes *data;
    char *data_name;
    char *verdict; /* of a program: the sentence on its check that it holds; else NULL */
};

void exported_clear(struct exported *exported);

struct export_format {
    const char *name;       /* "c" */
    const char *file_name;  /* to offer it under: "repro.c" */
    const char *media_type; /* with its charset, for text */
    const char *program;    /* the format of the program that it is or holds, or NULL */
    /* Fails with ERROR_INVALID where the report cannot be put in this form, and says why. */
    struct error *(*write)(const struct export_request *request, struct exported *exported);
};

/* A row without a name ends them. */
extern const struct export_format export_formats[];

/* Fails with ERROR_USAGE, naming the formats that there are. */
MUST_CHECK struct error *export_format_find(const char *name, const struct export_format **format);
