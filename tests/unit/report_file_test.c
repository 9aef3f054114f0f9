#include "tests/unit/unit.h"

#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/report/file.h"
#include "tests/unit/random_trace.h"

enum {
    SEEDS = 200,
    CALLS = 60,
    SMALL_LIMIT = 1 << 20
};

static GBytes *saved_file(const struct report *report)
{
    AUTO(scratch) scratch = NULL;
    assert_ok(scratch_new(&scratch));
    g_autofree char *path = g_build_filename(scratch->path, "a.crash", NULL);
    assert_ok(report_file_save(report, path));

    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);

    GBytes *file = NULL;
    assert_ok(file_read(path, SIZE_MAX, &file));
    return file;
}

static void assert_same_call(const struct call *a, const struct call *b)
{
    assert_int_equal(a->id, b->id);
    assert_int_equal(a->began, b->began);
    assert_int_equal(a->ended, b->ended);
    assert_int_equal(a->repeats, b->repeats);
    assert_int_equal(a->thread, b->thread);
    assert_int_equal(a->callback, b->callback);
    assert_int_equal(a->status, b->status);
    assert_true(value_equal(&a->result, &b->result));
    for (int i = 0; i < call_api(a)->parameter_count; i++)
        assert_true(value_equal(&a->arguments[i], &b->arguments[i]));
}

static void assert_same_trace(const struct trace *a, const struct trace *b)
{
    assert_int_equal(a->calls.count, b->calls.count);
    for (size_t i = 0; i < a->calls.count; i++)
        assert_same_call(a->calls.items[i], b->calls.items[i]);

    assert_int_equal(a->objects.count, b->objects.count);
    for (size_t i = 0; i < a->objects.count; i++)
        assert_memory_equal(&a->objects.items[i], &b->objects.items[i],
                            offsetof(struct object, guarded));

    assert_int_equal(a->headers.count, b->headers.count);
    for (size_t i = 0; i < a->headers.count; i++)
        assert_true(g_bytes_equal(a->headers.items[i].text, b->headers.items[i].text));
}

TEST(any_trace_survives_its_file)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        AUTO(report) written = random_report(seed, CALLS);
        g_autoptr(GBytes) file = saved_file(written);

        AUTO(report) read = NULL;
        assert_ok(report_file_parse(file, SMALL_LIMIT, &read));
        assert_string_equal(read->id, written->id);
        assert_int_equal(read->fault.call_number, written->fault.call_number);
        assert_same_trace(written->trace, read->trace);
    }
}

TEST(a_file_is_never_trusted)
{
    AUTO(report) written = random_report(1, CALLS);
    written->trusted = true;
    g_autoptr(GBytes) file = saved_file(written);

    AUTO(report) read = NULL;
    assert_ok(report_file_parse(file, SMALL_LIMIT, &read));
    assert_false(read->trusted);
}

TEST(a_file_cut_anywhere_is_damaged)
{
    AUTO(report) written = random_report(2, CALLS);
    g_autoptr(GBytes) file = saved_file(written);

    for (size_t size = 0; size + 16 < g_bytes_get_size(file); size += 97) {
        g_autoptr(GBytes) start = g_bytes_new_from_bytes(file, 0, size);
        AUTO(report) read = NULL;
        assert_fails(report_file_parse(start, SMALL_LIMIT, &read), "damaged");
    }
}

TEST(a_file_past_the_limit_is_refused)
{
    AUTO(report) written = random_report(3, CALLS);
    g_autoptr(GBytes) file = saved_file(written);

    AUTO(report) read = NULL;
    assert_fails(report_file_parse(file, 4096, &read), "more than the limit of 4.0");
}

static struct error *unpack_lines(const char *lines)
{
    SCOPED(packed_trace) packed = {g_bytes_new_static(lines, strlen(lines)), blob_table_new()};
    AUTO(trace) trace = NULL;
    return trace_unpack(&packed, &trace);
}

#define OPENING "{\"format\":1,\"api\":\"opencl\"}\n"
#define FINISH(queue) "{\"call\":\"clFinish\",\"began\":1,\"arguments\":{\"queue\":" queue "}}\n"

TEST(a_trace_that_makes_no_sense_is_refused)
{
    assert_ok(unpack_lines(OPENING FINISH("null")));
    assert_fails(unpack_lines("{\"format\":3,\"api\":\"opencl\"}\n"), "newer crashtool");
    assert_fails(unpack_lines(OPENING "{\"call\":\"clNothing\"}\n"), "does not know");
    assert_fails(unpack_lines(OPENING FINISH("null") FINISH("null")), "out of order");
    assert_fails(unpack_lines(OPENING FINISH("7")), "`queue`");
    assert_fails(unpack_lines(OPENING FINISH("{\"kind\":\"object\",\"object\":7}")), "`queue`");
    assert_fails(unpack_lines(OPENING FINISH("[[1]]")), "list inside a list");
    assert_fails(unpack_lines(OPENING FINISH("{\"kind\":\"bytes\",\"blob\":\"ab\"}")), "missing");
    assert_fails(unpack_lines(OPENING "{\"call\""), "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_trace_survives_its_file),
        cmocka_unit_test(a_file_is_never_trusted),
        cmocka_unit_test(a_file_cut_anywhere_is_damaged),
        cmocka_unit_test(a_file_past_the_limit_is_refused),
        cmocka_unit_test(a_trace_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
