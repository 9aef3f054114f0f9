/* All that the checker holds against a play, sorted so that a smaller trace can be held to it. */
#pragma once

#include "runner/play.h"

/*
 * Complaints of one kind about one buffer, on the same side of it and about as far out. How many
 * there are says little, as it changes with what the checker's compiler merges or drops.
 */
struct flaw {
    enum complaint_kind kind;
    uint32_t buffer;
    bool is_before;
    bool is_near;
};

struct flaw_list {
    struct flaw *items;
    size_t count;
};

struct flaw_list flaws_of(const struct trace *trace, const struct play_result *checked);
void flaw_list_clear(struct flaw_list *flaws);

/* Whether the play has a flaw that the original lacked. */
bool play_adds_flaw(const struct flaw_list *original, const struct trace *trace,
                    const struct play_result *checked);
