/* Pieces of sentences, so that all rules name things alike. They last as long as the inquiry. */
#pragma once

#include "triage/diagnosis/inquiry.h"

/* "buffer", "image", "event". */
const char *kind_phrase(const struct inquiry *inquiry, uint32_t object);

/* "buffer mem7". */
const char *object_phrase(struct inquiry *inquiry, uint32_t object);

/* "clFinish (main at app.c:51)", or "clFinish (call 14)" where the place is not known. */
const char *call_phrase(struct inquiry *inquiry, const struct call *call);

/* The same, but for a launch "the launch of scale (main at app.c:51)". */
const char *command_phrase(struct inquiry *inquiry, const struct call *call);

/* "argument 1 (`out`)". */
const char *argument_phrase(struct inquiry *inquiry, const struct launch *launch, size_t index);

/* "line 15", or "line 3 of list.h", for a line of the inquiry's outline. */
const char *line_phrase(struct inquiry *inquiry, int line);

/* "40 bytes", "1048576 bytes (1 MiB)". */
const char *size_phrase(struct inquiry *inquiry, uint64_t bytes);

/* "SIGSEGV at address 0xc", "SIGABRT (free(): invalid size)". */
const char *fault_phrase(struct inquiry *inquiry);

/* "`a`, `b` and `c`". */
const char *names_phrase(struct inquiry *inquiry, const struct string_list *names);

/* The text with its first word capitalized, unless that is the name of a call. */
const char *capitalized(struct inquiry *inquiry, const char *text);

/* These add to the evidence: "Made by clCreateBuffer(...) in main at app.c:12." */
void cite_call(struct inquiry *inquiry, const char *label, const struct call *call);

/* The line with its text. It also becomes the diagnosis's faulting line. */
void cite_line(struct inquiry *inquiry, int line);

/* "`mass`", or "argument 2" for one of the launch at fault that has no name. */
const char *argument_name_phrase(struct inquiry *inquiry, const struct launch_argument *argument);
