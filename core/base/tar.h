/* Writes files that are held in memory as a tar archive, compressed with zstd. */
#pragma once

#include "core/base/error.h"

struct tar_member {
    char *name;
    GBytes *contents;
    bool is_program;
};

struct tar_members {
    struct tar_member *items;
    size_t count;
};

/* Takes over the name and the contents. */
struct tar_member *tar_add(struct tar_members *members, char *name, GBytes *contents);
void tar_members_clear(struct tar_members *members);

/* For its owner alone. */
unsigned tar_member_mode(const struct tar_member *member);

MUST_CHECK struct error *tar_write(const struct tar_members *members, time_t time, int descriptor);
MUST_CHECK struct error *tar_bytes(const struct tar_members *members, time_t time, GBytes **file);
