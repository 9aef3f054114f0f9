/* All that the checker holds against a replay, sorted so that a smaller trace can be held to it. */
#pragma once

#include "runner/replay_once.h"

/*
 * Findings of one kind about one buffer, on the same side of it and about as far out. How many
 * there are says little, as it changes with what the checker's compiler merges or drops.
 */
struct flaw {
    enum checker_finding_kind kind;
    uint32_t buffer;
    bool is_before;
    bool is_near;
};

struct flaw_list {
    struct flaw *items;
    size_t count;
};

struct flaw_list flaws_of(const struct trace *trace, const struct replay_result *checked);
void flaw_list_clear(struct flaw_list *flaws);

/* Whether the replay has a flaw that the original lacked. */
bool replay_adds_flaw(const struct flaw_list *original, const struct trace *trace,
                      const struct replay_result *checked);
