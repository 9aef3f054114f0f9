/* The part of `export` that writes a regression suite. */
#pragma once

#include "cli/verb.h"
#include "triage/bucket_suite.h"

/* As the options have it; NULL and 0 choose all. */
struct suite_choice {
    char **buckets;
    char *state;
    char *blame;
    char *since;
    int limit;
};

/* The invocation's arguments name further buckets. `folder` is NULL where none was given. */
MUST_CHECK struct error *export_suite(struct invocation *invocation,
                                      const struct suite_choice *choice, const char *folder,
                                      struct suite_options options);
