/* Replays a report's launches on several devices, and finds the first whose results differ. */
#pragma once

#include "compare/request.h"

struct comparison {
    struct report *mismatch; /* not stored; NULL where nothing differs */
    uint64_t launch;         /* of that: the how-manieth it was, from 1 */

    uint64_t launches;          /* that can write to memory */
    uint64_t compared;          /* of those, with a second result, up to the mismatch */
    struct string_list parties; /* the names of those that gave results */
    struct string_list gaps;    /* sentences on what was left out */
    /* Some launch of every kernel had a second result, from the application's own data. */
    bool is_conclusive;
};

struct comparison compare_launches(const struct compare_request *request);
void comparison_clear(struct comparison *comparison);
