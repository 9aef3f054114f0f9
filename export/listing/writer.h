/* Writes a trace as a program, call by call. */
#pragma once

#include "core/report/privacy.h"
#include "export/listing/listing.h"

struct program_text {
    char *code; /* without its head comment */
    struct side_files beside;
    bool has_threads;
    bool needs_libm;
};

void program_text_clear(struct program_text *text);

MUST_CHECK struct error *listing_write(const struct language *language, const struct trace *trace,
                                       const struct fault *fault, const struct privacy *privacy,
                                       struct program_text *text);
