/* The job queue, with an executor whose attempts end as each test says. */
#include <stdatomic.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "db/reports.h"
#include "db/tokens.h"
#include "jobs/queue.h"
#include "tests/unit/unit.h"

enum {
    MOST_LOOKS = 12000,
    LOOK_MICROSECONDS = 10 * 1000,
    FIRST_JOB = 1,
};

static struct {
    struct executor executor;
    _Atomic enum attempt_state outcome;
    atomic_int starts;
    atomic_int stops;
    struct scratch *home;
    struct db *db;
    char *report;
} world;

static struct error *list_no_devices(struct executor *executor G_GNUC_UNUSED,
                                     struct job_devices *devices G_GNUC_UNUSED)
{
    return NULL;
}

static struct error *start_attempt(struct executor *executor G_GNUC_UNUSED,
                                   struct db *db G_GNUC_UNUSED, const struct job *job G_GNUC_UNUSED,
                                   char **handle)
{
    *handle = g_strdup_printf("attempt %d", ++world.starts);
    return NULL;
}

static struct attempt poll_attempt(struct executor *executor G_GNUC_UNUSED, const struct job *job)
{
    enum attempt_state state = world.outcome;
    if (state == ATTEMPT_RUNNING)
        return (struct attempt){0};
    return (struct attempt){state, g_strconcat(job->handle, "\n", NULL),
                            state == ATTEMPT_DONE ? NULL : g_strdup("the node went away")};
}

static void stop_attempt(struct executor *executor G_GNUC_UNUSED,
                         const struct job *job G_GNUC_UNUSED)
{
    world.stops++;
}

static void ignore(const char *format G_GNUC_UNUSED, ...)
{
}

static int set_up(void **state G_GNUC_UNUSED)
{
    memset(&world, 0, sizeof world);
    world.executor = (struct executor){.slots = 2,
                                       .list_devices = list_no_devices,
                                       .start = start_attempt,
                                       .poll = poll_attempt,
                                       .stop = stop_attempt};

    assert_ok(scratch_new(&world.home));
    g_setenv("CRASHTOOL_HOME", world.home->path, TRUE);
    assert_ok(db_open_home(&world.db));

    for (int i = 0; i < 2; i++) {
        AUTO(report) report = report_new();
        assert_ok(db_add_report(world.db, report, NULL));
    }
    assert_ok(db_resolve_report(world.db, "last", &world.report));
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    g_free(world.report);
    db_free(world.db);
    scratch_free(world.home);
    return 0;
}

static struct queue *start_queue(void)
{
    struct queue *queue = NULL;
    assert_ok(queue_start(&world.executor, ignore, &queue));
    return queue;
}

static struct job await_job(int64_t id, enum job_state state)
{
    for (int look = 0; look < MOST_LOOKS; look++) {
        SCOPED(job) job = {0};
        AUTO(error) missing = db_load_job(world.db, id, &job);
        if (!missing && job.state == state)
            return TAKE(job);
        g_usleep(LOOK_MICROSECONDS);
    }
    fail_msg("the job never became %s", job_state_names[state]);
    return (struct job){0};
}

static void await_state(int64_t id, enum job_state state)
{
    SCOPED(job) job = await_job(id, state);
}

TEST(a_bucket_is_triaged_once_however_often_the_queue_starts)
{
    world.outcome = ATTEMPT_DONE;
    for (int run = 0; run < 2; run++) {
        AUTO(queue) queue = start_queue();
        SCOPED(job) job = await_job(FIRST_JOB, JOB_DONE);
        assert_int_equal(job.kind, JOB_TRIAGE);
        assert_string_equal(job.progress, "attempt 1\n");
    }
    assert_int_equal(world.starts, 1);
    assert_int_equal(world.stops, 1);
}

TEST(a_lost_job_is_retried_and_then_fails)
{
    world.outcome = ATTEMPT_LOST;
    AUTO(queue) queue = start_queue();
    SCOPED(job) job = await_job(FIRST_JOB, JOB_FAILED);
    assert_int_equal(job.attempts, JOB_MOST_ATTEMPTS);
    assert_string_equal(job.problem, "the node went away");
}

TEST(a_job_that_says_why_it_failed_is_not_retried)
{
    world.outcome = ATTEMPT_FAILED;
    AUTO(queue) queue = start_queue();
    SCOPED(job) job = await_job(FIRST_JOB, JOB_FAILED);
    assert_int_equal(job.attempts, 1);
}

static void run_across_a_restart(void)
{
    struct queue *first = start_queue();
    await_state(FIRST_JOB, JOB_RUNNING);
    queue_free(first);

    world.outcome = ATTEMPT_DONE;
    AUTO(queue) second = start_queue();
    SCOPED(job) job = await_job(FIRST_JOB, JOB_DONE);
    assert_int_equal(job.attempts, 1);
}

TEST(a_restart_costs_a_job_no_attempt)
{
    run_across_a_restart();
    assert_int_equal(world.starts, 2);
}

TEST(a_job_that_outlives_the_server_is_not_started_again)
{
    world.executor.outlives_server = true;
    run_across_a_restart();
    assert_int_equal(world.starts, 1);
}

TEST(cancelling_stops_a_job_and_ends_its_token)
{
    world.executor.slots = 1;
    AUTO(queue) queue = start_queue();
    await_state(FIRST_JOB, JOB_RUNNING);

    g_autofree char *secret = NULL;
    SCOPED(bearer_token) token = {.kind = TOKEN_JOB, .job = FIRST_JOB};
    assert_ok(db_add_token(world.db, &token, &secret));
    assert_ok(db_find_token(world.db, secret, &token));

    int64_t next = 0;
    assert_ok(db_add_job(world.db, &(struct job){.report = world.report}, &next));
    assert_ok(db_end_job(world.db, FIRST_JOB, JOB_CANCELLED, NULL));
    await_state(next, JOB_RUNNING);
    assert_int_equal(world.stops, 1);
    assert_fails(db_find_token(world.db, secret, &token), "revoked");
}

TEST(requested_jobs_go_first_and_are_not_queued_twice)
{
    struct job wanted = {.kind = JOB_MINIMIZE, .report = world.report, .requested = true};
    int64_t id = 0;
    int64_t again = 0;
    assert_ok(db_queue_new_buckets(world.db));
    assert_ok(db_add_job(world.db, &wanted, &id));
    assert_ok(db_add_job(world.db, &wanted, &again));
    assert_int_equal(id, again);

    SCOPED(job) first = {0};
    assert_ok(db_take_job(world.db, &first));
    assert_int_equal(first.id, id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_bucket_is_triaged_once_however_often_the_queue_starts,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_lost_job_is_retried_and_then_fails, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_job_that_says_why_it_failed_is_not_retried, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_restart_costs_a_job_no_attempt, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_job_that_outlives_the_server_is_not_started_again, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(cancelling_stops_a_job_and_ends_its_token, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(requested_jobs_go_first_and_are_not_queued_twice, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
