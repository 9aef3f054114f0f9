/* What a check has found, and how far it has looked. */
#pragma once

#include "check/coverage.h"
#include "check/finding.h"

struct check_result {
    struct finding_list findings;
    struct coverage coverage;
};

static inline void check_result_clear(struct check_result *result)
{
    finding_list_clear(&result->findings);
    coverage_clear(&result->coverage);
}
