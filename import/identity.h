/* Which pasted crashes are one report. */
#pragma once

#include "core/report/report.h"

/* Whether it has a message, or a frame that is not the system's: else it could be any crash. */
bool pasted_is_telling(const struct report *report);

/* From the fault and the faulting thread's frames. The caller frees it. */
char *pasted_id(const struct report *report);

/*
 * For two reports with one id. Where the program printed other words before the later one, that
 * gets another id, which may be taken too; this says whether it did.
 */
bool pasted_tell_apart(const struct report *earlier, struct report *later);
