/* The mistakes that a trace shows with nothing run. A smaller trace must show the same ones. */
#pragma once

#include "core/report/report.h"

struct misuse {
    struct string_list rules; /* of the diagnosis, one for each violation that tokens show */
    struct string_list compiled_rules; /* of an original: with those that macros hide from tokens */
    GHashTable *stale;                 /* the objects that it uses after their release */
};

/* Of `trace`, taken to end in the report's fault. */
struct misuse misuse_of(const struct report *report, const struct trace *trace);
struct misuse misuse_of_original(const struct report *report, const struct trace *trace);
void misuse_clear(struct misuse *misuse);

bool misuse_has_stale_objects(const struct misuse *misuse);

/* Whether `other` breaks the original's first rule and no new one, and uses no further object after
 * its release. Other mistakes may go with the calls that do not matter. */
bool misuse_recurs(const struct misuse *original, const struct misuse *other);
