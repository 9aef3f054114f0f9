/* What api/cuda/table/check_settings.h asks of this process. */
#pragma once

#include <stdbool.h>

#include "api/cuda/ptx/translate/interface.h"

struct check_settings {
    bool forgives;
    bool is_quiet;
    bool checks_order;
    uint64_t part[6];            /* its first thread and its sides, which are 0 for all */
    uint64_t followed_thread[3]; /* in the grid */
    const char *followed_kernel; /* or NULL */
    uint64_t most_turns;         /* or 0 */
};

const struct check_settings *check_settings(void);

bool settings_include_block(const struct block_of_grid *block);
bool settings_include_thread(const struct thread_of_block *thread);

/* Whether any thread of the kernel may come to be followed. */
bool settings_follow_kernel(const char *symbol);
bool settings_follow_thread(const struct thread_of_block *thread);
