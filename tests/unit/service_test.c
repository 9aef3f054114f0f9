/* The service's small parts: pacing, sizes, stripping, findings and group commit. */
#include <sys/socket.h>

#include "api/opencl/table/calls.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/base/sizes.h"
#include "core/report/findings_codec.h"
#include "core/report/strip.h"
#include "core/trace/check.h"
#include "db/group_commit.h"
#include "db/tokens.h"
#include "server/deadlines.h"
#include "server/rate_limit.h"
#include "tests/unit/random_trace.h"
#include "tests/unit/unit.h"
#include "upload/delivery.h"

enum {
    WRITERS = 16,
    SEEDS = 20,
    CALLS = 200,
    GRACE_SECONDS = 30,
};

TEST(a_client_gets_a_burst_and_then_an_even_pace)
{
    struct rate_limit *limit = rate_limit_new(3);
    for (int i = 0; i < 3; i++)
        assert_int_equal(rate_limit_admit(limit, 1, 0), 0);

    assert_int_equal(rate_limit_admit(limit, 1, 0), 20);
    assert_int_equal(rate_limit_admit(limit, 2, 0), 0);
    assert_int_equal(rate_limit_admit(limit, 1, 19 * G_USEC_PER_SEC), 1);
    assert_int_equal(rate_limit_admit(limit, 1, 20 * G_USEC_PER_SEC), 0);
    assert_int_equal(rate_limit_admit(limit, 1, 20 * G_USEC_PER_SEC), 20);
    rate_limit_free(limit);
}

/* The second in which a client is cut off that sends `first` bytes and then `each` every second. */
static int second_of_end(size_t first, size_t each, int most_seconds)
{
    int sockets[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    AUTO_FD ours = sockets[0];
    AUTO_FD theirs = sockets[1];

    struct deadlines *deadlines = deadlines_new(GRACE_SECONDS);
    struct deadline *deadline = deadline_new(deadlines, ours, 0);
    deadline_extend(deadline, first, 0);

    int second = 0;
    while (second < most_seconds && recv(theirs, &(char){0}, 1, MSG_DONTWAIT) < 0) {
        gint64 now = (gint64)++second * G_USEC_PER_SEC;
        deadline_extend(deadline, each, now);
        deadlines_enforce(deadlines, now);
    }

    deadline_free(deadline);
    deadlines_free(deadlines);
    return second;
}

TEST(a_client_may_lag_behind_the_least_rate_by_the_grace_alone)
{
    assert_int_equal(second_of_end(0, 1, 1000), GRACE_SECONDS + 1);
    assert_int_equal(second_of_end(1 << 20, 1, 1000), GRACE_SECONDS + 1);
    assert_int_equal(second_of_end(0, LEAST_BYTES_A_SECOND / 2, 1000), 2 * GRACE_SECONDS + 1);
    assert_int_equal(second_of_end(0, LEAST_BYTES_A_SECOND, 1000), 1000);
}

TEST(back_off_doubles_up_to_a_bound)
{
    assert_int_equal(delivery_back_off(1, 0), 1);
    assert_int_equal(delivery_back_off(1, 1), 2);
    assert_int_equal(delivery_back_off(5, 1), 32);
    assert_int_equal(delivery_back_off(INT_MAX, 1), 4096);
}

static uint64_t size_of(const char *text)
{
    uint64_t bytes = 0;
    assert_ok(size_parse(text, &bytes));
    return bytes;
}

TEST(sizes_are_read_as_people_write_them)
{
    assert_int_equal(size_of("512"), 512);
    assert_int_equal(size_of("1.5k"), 1536);
    assert_int_equal(size_of("20 GiB"), UINT64_C(20) << 30);

    uint64_t bytes = 0;
    assert_fails(size_parse("-1", &bytes), "not a size");
    assert_fails(size_parse("1,5G", &bytes), "not a size");
}

static void assert_no_data(const struct value *value)
{
    FOR_EACH (item, value->list)
        assert_no_data(item);
    if (!value->bytes || (value->kind == VALUE_BYTES && value->object))
        return;

    const char *bytes = g_bytes_get_data(value->bytes, NULL);
    for (size_t i = 0; i < value_byte_count(value); i++)
        assert_int_equal(bytes[i], 0);
}

TEST(a_trace_stripped_to_its_source_is_sound_and_has_no_data)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(report) report = random_report(seed, CALLS);
        size_t calls = report->trace->calls.count;
        report_strip(report, CONTENT_SOURCE);
        assert_ok(trace_check(report->trace));
        assert_int_equal(report->trace->calls.count, calls);

        FOR_EACH (call, report->trace->calls) {
            for (int i = 0; i < call_api(*call)->parameter_count; i++) {
                enum api_role role = call_api(*call)->parameters[i].role;
                if (role != ROLE_STRING && role != ROLE_STRINGS &&
                    call_api(*call)->parameters[i].meaning != MEANS_BINARY)
                    assert_no_data(&(*call)->arguments[i]);
            }
        }
    }
}

struct writer {
    struct group_commit *group;
    bool fails;
};

static struct error *write_a_token(struct db *db, void *context)
{
    g_autofree char *secret = NULL;
    TRY(db_add_token(db, &(struct bearer_token){0}, &secret));
    return ((struct writer *)context)->fails ? error_new(ERROR_FAILED, "second thoughts") : NULL;
}

static void *run_writer(void *writer)
{
    return group_commit_run(((struct writer *)writer)->group, write_a_token, writer);
}

TEST(work_that_fails_is_undone_and_its_group_is_committed)
{
    AUTO(scratch) folder = NULL;
    assert_ok(scratch_new(&folder));
    g_autofree char *path = g_build_filename(folder->path, "test.db", NULL);

    struct db *writing = NULL;
    AUTO(db) reading = NULL;
    assert_ok(db_open(path, &writing));
    assert_ok(db_open(path, &reading));
    AUTO(group_commit) group = group_commit_new(writing);

    struct writer writers[WRITERS];
    GThread *threads[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = (struct writer){group, i % 2};
        threads[i] = g_thread_new("writer", run_writer, &writers[i]);
    }
    for (int i = 0; i < WRITERS; i++) {
        AUTO(error) error = g_thread_join(threads[i]);
        assert_int_equal(error != NULL, writers[i].fails);
    }

    SCOPED(bearer_tokens) tokens = {0};
    assert_ok(db_list_tokens(reading, &tokens));
    assert_int_equal(tokens.rows.count, WRITERS / 2);
}

TEST(findings_need_the_names_that_they_are_stored_by)
{
    SCOPED(findings) findings = {0};
    AUTO_JSON replay = json_pack("{s{s[{ss}]}}", "replays", "rows", "outcome", "passed");
    AUTO_JSON check = json_pack("{s{s[{ss}]}}", "checks", "rows", "digest", "d");

    assert_fails(findings_decode(replay, &findings), "`device`");
    assert_fails(findings_decode(check, &findings), "`format`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_gets_a_burst_and_then_an_even_pace),
        cmocka_unit_test(a_client_may_lag_behind_the_least_rate_by_the_grace_alone),
        cmocka_unit_test(back_off_doubles_up_to_a_bound),
        cmocka_unit_test(sizes_are_read_as_people_write_them),
        cmocka_unit_test(a_trace_stripped_to_its_source_is_sound_and_has_no_data),
        cmocka_unit_test(work_that_fails_is_undone_and_its_group_is_committed),
        cmocka_unit_test(findings_need_the_names_that_they_are_stored_by),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
