/* Why bubblewrap cannot make a sandbox on this machine, and what would mend that. */
#pragma once

#define KERNEL_SETTINGS "/proc/sys"

struct obstacle {
    const char *reason; /* NULL where bubblewrap's own words are all that is known */
    const char *remedy;
};

/* `complaint` is what bubblewrap said, or NULL where it is missing. `settings` is KERNEL_SETTINGS.
 */
struct obstacle obstacle_of(const char *complaint, const char *settings);
