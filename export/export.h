/*
 * A report, with its findings, in the forms that other people can use. Nothing here runs anything:
 * an export states the check that the findings hold for exactly that program, or that there is
 * none.
 */
#pragma once

#include "export/format/format.h"

/* Fails with ERROR_USAGE where an address or the message id is malformed. */
MUST_CHECK struct error *export_request_check(const struct export_request *request);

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
