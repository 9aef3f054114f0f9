/* The mistakes that a trace shows with nothing run. A smaller trace must show the same ones. */
#pragma once

#include "core/report/report.h"

struct misuse {
    const char *rule;  /* the diagnosis rule that it breaks, or NULL */
    GHashTable *stale; /* the objects that it uses after their release */
};

/* Of `trace`, taken to end in the report's fault. */
struct misuse misuse_of(const struct report *report, const struct trace *trace);
void misuse_clear(struct misuse *misuse);

bool misuse_has_stale_objects(const struct misuse *misuse);

/* Whether `other` breaks the same rule, and uses no further object after its release. */
bool misuse_recurs(const struct misuse *original, const struct misuse *other);
