/* Pieces of sentences, so that all rules name things alike. They last as long as the context. */
#pragma once

#include "diagnosis/context/api_rules.h"

/* "buffer", "image", "event". */
const char *kind_phrase(const struct diagnosis_context *context, uint32_t object);

/* "buffer mem7". */
const char *object_phrase(struct diagnosis_context *context, uint32_t object);

/* The call's name and "(main at app.c:51)", or "(call 14)" where the place is not known. */
const char *call_phrase(struct diagnosis_context *context, const struct call *call);

/* The same, but for a launch "the launch of scale (main at app.c:51)". */
const char *command_phrase(struct diagnosis_context *context, const struct call *call);

/* "argument 1 (`out`)". */
const char *argument_phrase(struct diagnosis_context *context, const struct launch *launch,
                            size_t index);

/* "line 15", or "line 3 of list.h", for a line of the source at fault. */
const char *line_phrase(struct diagnosis_context *context, int line);

/* "40 bytes", "1048576 bytes (1 MiB)". */
const char *size_phrase(struct diagnosis_context *context, uint64_t bytes);

/* "SIGSEGV at address 0xc", "SIGABRT (free(): invalid size)". */
const char *fault_phrase(struct diagnosis_context *context);

/* "work-item (3, 4)" or "thread 5 of block 2", for a global id in the launch at fault. */
const char *work_item_phrase(struct diagnosis_context *context, const uint64_t *id);

/* "the group of work-item 7" or "block 2". */
const char *group_phrase(struct diagnosis_context *context, const uint64_t *id);

/* The API's own word for "local" or "private"; any other as it is. */
const char *space_phrase(const struct diagnosis_context *context, const char *space);

/* "the blocking read of …", for a call that waits. */
const char *blocked_phrase(struct diagnosis_context *context, const struct call *call);

/* A call that waits for commands and has not returned, or NULL. */
const struct call *find_blocked(const struct diagnosis_context *context);

/* The text with its first word capitalized, unless that is the name of a call. */
const char *capitalized(struct diagnosis_context *context, const char *text);

/* These add to the evidence: "Made by CALL(...) in main at app.c:12." */
void cite_call(struct diagnosis_context *context, const char *label, const struct call *call);

/* Makes it the diagnosis's faulting work-item. */
void cite_work_item(struct diagnosis_context *context, const uint64_t *id);

/* The line with its text and its macros. It also becomes the diagnosis's faulting line. */
void cite_line(struct diagnosis_context *context, int line);

/* Another line that bears on the fault: "`at` is set at line 4: …", with its macros. */
void cite_other_line(struct diagnosis_context *context, const char *label, int line);

/* "`mass`", or "argument 2" for one of the launch at fault that has no name. */
const char *argument_name_phrase(struct diagnosis_context *context,
                                 const struct launch_argument *argument);
