/* What a mail or an issue says: all that a maintainer would ask, or a reply that asks for it. */
#pragma once

#include "core/report/findings.h"
#include "export/prose/document.h"

/* `room` is how many bytes the whole may have: a longer program is not offered. */
struct document account_of(const struct report *report, const struct findings *findings,
                           size_t room);
