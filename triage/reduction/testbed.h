/* The devices that a report is minimized on, with warm workers for each hand of the crew. */
#pragma once

#include "minimizer/crew.h"
#include "runner/replay.h"

enum venue {
    VENUE_CHECKER,
    VENUE_WARM,
    VENUE_FRESH,
};

struct testbed {
    struct crew *crew;
    struct device device;
    struct device_list devices;
    const struct device *checker; /* NULL where there is none besides `device` */

    struct player **warm_players;
    struct player **checker_players;
};

/* `device` and `jobs` are as in struct minimize_options. */
MUST_CHECK struct error *testbed_new(const struct report *report, const char *device, int jobs,
                                     struct testbed **testbed);
void testbed_free(struct testbed *testbed);
DEFINE_AUTO(testbed)

/* A play that cannot be made ends as ENDING_UNSUPPORTED, and so shows no bug. */
struct play_result testbed_play(const struct testbed *testbed, enum venue venue,
                                const struct trace *trace, const struct play_options *options,
                                int hand);
