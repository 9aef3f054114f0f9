/* A report's reproducer, or else its whole trace, as a program that needs no crashtool. */
#pragma once

#include "core/base/digest.h"
#include "core/report/findings.h"
#include "export/listing/writer.h"

struct runnable {
    const struct report *report;
    const struct findings *findings;
    const struct language *language;
    bool is_python;
    const struct trace *trace;
    const struct fault *fault; /* as that trace shows it */

    struct program_text text;
    struct digest digest;       /* of the text */
    const struct replay *check; /* the findings' check of exactly this text, or NULL */
};

/*
 * `format` is "c" or "python". Fails with ERROR_INVALID where the report has no calls or the
 * language cannot express them. The report and the findings must outlive it.
 */
MUST_CHECK struct error *runnable_new(const struct report *report, const struct findings *findings,
                                      const char *format, struct runnable *runnable);
void runnable_clear(struct runnable *runnable);

/* Whether it was built, run and seen to fault the same way. Only that is called a reproducer. */
bool runnable_is_reproducer(const struct runnable *runnable);

/* Whether a run may miss the fault by chance. */
bool runnable_may_be_flaky(const struct runnable *runnable);

/* In bytes, where the fault needs that limit on the stack; else 0. */
uint64_t runnable_stack_limit(const struct runnable *runnable);

/* Whether its violation is an access that meets a guard page, where a driver runs on the CPU. */
bool runnable_meets_guard(const struct runnable *runnable);

/* "repro.c" */
const char *runnable_file_name(const struct runnable *runnable);

static inline const struct api_export *runnable_api(const struct runnable *runnable)
{
    return api_exports[trace_api(runnable->trace)];
}

/* The caller frees each of these. */

/* "SIGSEGV while kernel density runs". */
char *runnable_expectation(const struct runnable *runnable);

/* A sentence on its check, or on the lack of one. */
char *runnable_verdict(const struct runnable *runnable);

/* "cc repro.c -o repro" and the libraries. */
char *runnable_build_command(const struct runnable *runnable);

/* The whole file, with its head comment. */
char *runnable_file(const struct runnable *runnable);
