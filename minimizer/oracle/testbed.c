#include "minimizer/oracle/testbed.h"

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

    testbed->warm_workers = g_new0(struct warm_worker *, crew_size(testbed->crew));
    testbed->checker_workers = g_new0(struct warm_worker *, crew_size(testbed->crew));
    *made = testbed;
    return NULL;
}

void testbed_free(struct testbed *testbed)
{
    for (int hand = 0; hand < crew_size(testbed->crew); hand++) {
        g_clear_pointer(&testbed->warm_workers[hand], warm_worker_free);
        g_clear_pointer(&testbed->checker_workers[hand], warm_worker_free);
    }
    g_free(testbed->warm_workers);
    g_free(testbed->checker_workers);
    device_list_clear(&testbed->devices);
    device_clear(&testbed->device);
    crew_free(testbed->crew);
    g_free(testbed);
}

static struct warm_worker *worker_for(const struct testbed *testbed, enum venue venue, int hand)
{
    bool is_checker = venue == VENUE_CHECKER;
    struct warm_worker **worker =
        &(is_checker ? testbed->checker_workers : testbed->warm_workers)[hand];
    if (!*worker)
        *worker = warm_worker_new(is_checker ? testbed->checker : &testbed->device);
    return *worker;
}

struct replay_result testbed_replay(const struct testbed *testbed, enum venue venue,
                                    const struct trace *trace, const struct replay_options *options,
                                    int hand)
{
    struct replay_result result = {0};
    AUTO(error) error =
        venue == VENUE_FRESH
            ? replay_once(trace, &testbed->device, options, &result)
            : warm_worker_replay(worker_for(testbed, venue, hand), trace, options, &result);
    if (error)
        return (struct replay_result){.ending = ENDING_UNSUPPORTED,
                                      .detail = g_strdup(error->message)};
    return result;
}
