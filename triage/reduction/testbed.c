#include "triage/reduction/testbed.h"

struct error *testbed_new(const struct report *report, const char *device, int jobs,
                          struct testbed **made)
{
    SCOPED(device) chosen = {0};
    SCOPED(device_list) devices = {0};
    TRY(device_choose(device, &report->device, &chosen));
    TRY(devices_find(false, &devices));

    struct testbed *testbed = g_new0(struct testbed, 1);
    testbed->crew = crew_new(jobs);
    testbed->device = TAKE(chosen);
    testbed->devices = TAKE(devices);
    if (!device_is_checker(&testbed->device))
        testbed->checker = devices_checker(&testbed->devices);

    testbed->warm_players = g_new0(struct player *, crew_size(testbed->crew));
    testbed->checker_players = g_new0(struct player *, crew_size(testbed->crew));
    *made = testbed;
    return NULL;
}

void testbed_free(struct testbed *testbed)
{
    for (int hand = 0; hand < crew_size(testbed->crew); hand++) {
        g_clear_pointer(&testbed->warm_players[hand], player_free);
        g_clear_pointer(&testbed->checker_players[hand], player_free);
    }
    g_free(testbed->warm_players);
    g_free(testbed->checker_players);
    device_list_clear(&testbed->devices);
    device_clear(&testbed->device);
    crew_free(testbed->crew);
    g_free(testbed);
}

static struct player *player_for(const struct testbed *testbed, enum venue venue, int hand)
{
    bool is_checker = venue == VENUE_CHECKER;
    struct player **player = &(is_checker ? testbed->checker_players : testbed->warm_players)[hand];
    if (!*player)
        *player = player_new(is_checker ? testbed->checker : &testbed->device);
    return *player;
}

struct play_result testbed_play(const struct testbed *testbed, enum venue venue,
                                const struct trace *trace, const struct play_options *options,
                                int hand)
{
    struct play_result result = {0};
    AUTO(error) error = venue == VENUE_FRESH ? play(trace, &testbed->device, options, &result)
                                             : player_play(player_for(testbed, venue, hand), trace,
                                                           options, &result);
    if (error)
        return (struct play_result){.ending = ENDING_UNSUPPORTED,
                                    .detail = g_strdup(error->message)};
    return result;
}
