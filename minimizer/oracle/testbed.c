#include "minimizer/oracle/testbed.h"

#include "runner/apis/checker.h"

struct error *testbed_new(const struct report *report, const char *device, int jobs,
                          struct testbed **made)
{
    SCOPED(device) chosen = {0};
    SCOPED(device_list) devices = {0};
    TRY(device_choose(device, &report->device, &chosen));
    TRY(devices_for(report, &devices));

    struct testbed *testbed = g_new0(struct testbed, 1);
    testbed->pool = thread_pool_new(jobs);
    const struct device *checker = devices_checker(&devices);
    bool stands_in = checker && api_checkers[checker->api]->faults_like_a_device;
    if (stands_in && !device_is_processor(&chosen)) {
        /* Only the checker sees a violation. */
        if (report->fault.kind != FAULT_VIOLATION) {
            testbed->gpu = g_new(struct device, 1);
            *testbed->gpu = device_copy(&chosen);
        }
        device_clear(&chosen);
        chosen = device_copy(checker);
    }

    testbed->device = TAKE(chosen);
    testbed->target = g_new(struct source_target, 1);
    *testbed->target = source_target_for(&testbed->device, NULL, report->trusted);
    testbed->devices = TAKE(devices);
    if (!device_is_checker(&testbed->device) || report->fault.kind == FAULT_VIOLATION || stands_in)
        testbed->checker = checker;

    testbed->warm_workers = g_new0(struct warm_worker *, thread_pool_size(testbed->pool));
    testbed->checker_workers = g_new0(struct warm_worker *, thread_pool_size(testbed->pool));
    *made = testbed;
    return NULL;
}

void testbed_free(struct testbed *testbed)
{
    for (int thread_index = 0; thread_index < thread_pool_size(testbed->pool); thread_index++) {
        g_clear_pointer(&testbed->warm_workers[thread_index], warm_worker_free);
        g_clear_pointer(&testbed->checker_workers[thread_index], warm_worker_free);
    }
    g_free(testbed->warm_workers);
    g_free(testbed->checker_workers);
    device_list_clear(&testbed->devices);
    source_target_clear(testbed->target);
    g_free(testbed->target);
    device_clear(&testbed->device);
    if (testbed->gpu)
        device_clear(testbed->gpu);
    g_free(testbed->gpu);
    thread_pool_free(testbed->pool);
    g_free(testbed);
}

static struct warm_worker *worker_for(const struct testbed *testbed, enum replay_target target,
                                      int thread_index)
{
    bool is_checker = target == TARGET_CHECKER;
    struct warm_worker **worker =
        &(is_checker ? testbed->checker_workers : testbed->warm_workers)[thread_index];
    if (!*worker)
        *worker = warm_worker_new(is_checker ? testbed->checker : &testbed->device);
    return *worker;
}

struct replay_result testbed_replay(const struct testbed *testbed, enum replay_target target,
                                    const struct trace *trace, const struct replay_options *options,
                                    int thread_index)
{
    if (testbed->cancel && *testbed->cancel)
        return (struct replay_result){.ending = ENDING_CANCELLED};

    struct replay_options stoppable = *options;
    stoppable.cancel = testbed->cancel;

    struct replay_result result = {0};
    AUTO(error) error = target == TARGET_FRESH
                            ? replay_once(trace, &testbed->device, &stoppable, &result)
                            : warm_worker_replay(worker_for(testbed, target, thread_index), trace,
                                                 &stoppable, &result);
    if (error)
        return (struct replay_result){.ending = ENDING_UNSUPPORTED,
                                      .detail = g_strdup(error->message)};
    return result;
}
