/* Takes out of a report what must not leave this machine. */
#pragma once

#include "core/report/report.h"

/*
 * All beyond that level of content, and at any level the homes, users and hosts. The report stays
 * in its bucket: where its key changes, it carries the digest of the key that it had.
 */
void report_withhold(struct report *report, enum report_content content);
