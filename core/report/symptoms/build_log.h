/* What a compiler's log says, in whichever order its driver puts place, severity and text. */
#pragma once

#include "core/report/symptoms/fault.h"

struct build_error {
    char *text; /* NULL where the log is empty */
    char *file; /* as the compiler names it, often a temporary one; NULL where it gives no place */
    int line;
    int column;
    int count; /* of all errors in the log */
};

/* The first error of a log, which may be NULL. */
struct build_error build_log_first_error(const char *log);
void build_error_clear(struct build_error *error);

/* For a replay's log: its first error, at the user's line; or NULL. The caller frees it. */
char *build_log_summary(const struct trace *trace, const struct call *build, const char *log);

/* Gives the fault that error in the place of its own. */
void fault_set_build_log(struct fault *fault, const char *log);
