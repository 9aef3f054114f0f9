/* Pieces of sentences, so that all rules name things alike. They last as long as the diagnosis
 * context. */
#pragma once

#include "diagnosis/context.h"

/* "buffer", "image", "event". */
const char *kind_phrase(const struct diagnosis_context *context, uint32_t object);

/* "buffer mem7". */
const char *object_phrase(struct diagnosis_context *context, uint32_t object);

/* "clFinish (main at app.c:51)", or "clFinish (call 14)" where the place is not known. */
const char *call_phrase(struct diagnosis_context *context, const struct call *call);

/* The same, but for a launch "the launch of scale (main at app.c:51)". */
const char *command_phrase(struct diagnosis_context *context, const struct call *call);

/* "argument 1 (`out`)". */
const char *argument_phrase(struct diagnosis_context *context, const struct launch *launch,
                            size_t index);

/* "line 15", or "line 3 of list.h", for a line of the diagnosis context's outline. */
const char *line_phrase(struct diagnosis_context *context, int line);

/* "40 bytes", "1048576 bytes (1 MiB)". */
const char *size_phrase(struct diagnosis_context *context, uint64_t bytes);

/* "SIGSEGV at address 0xc", "SIGABRT (free(): invalid size)". */
const char *fault_phrase(struct diagnosis_context *context);

/* "`a`, `b` and `c`". */
const char *names_phrase(struct diagnosis_context *context, const struct string_list *names);

/* The text with its first word capitalized, unless that is the name of a call. */
const char *capitalized(struct diagnosis_context *context, const char *text);

/* These add to the evidence: "Made by clCreateBuffer(...) in main at app.c:12." */
void cite_call(struct diagnosis_context *context, const char *label, const struct call *call);

/* The line with its text. It also becomes the diagnosis's faulting line. */
void cite_line(struct diagnosis_context *context, int line);

/* "`mass`", or "argument 2" for one of the launch at fault that has no name. */
const char *argument_name_phrase(struct diagnosis_context *context,
                                 const struct launch_argument *argument);
