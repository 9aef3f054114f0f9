/* Sifts what the checker says about one launch, so that each true mistake is left once. */
#pragma once

#include "core/model/launch.h"
#include "runner/result/replay_result.h"

struct fault_list {
    struct fault *items;
    size_t count;
};

void fault_list_clear(struct fault_list *faults);

/* From a replay on the checker of that part of a trace's one launch. Each is a FAULT_VIOLATION. */
struct fault_list violations_of(const struct launch *launch, const struct launch_part *part,
                                const struct replay_result *result);

/* For two of one kernel's source: whether one correction would end both. */
bool violations_are_one(const struct violation *first, const struct violation *second);
